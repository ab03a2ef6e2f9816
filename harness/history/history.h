/* A watch's nights, with their levels and change points. All of it is computed from the trials, each time. */
#pragma once

#include "harness/history/marks.h"
#include "harness/store/watch.h"
#include "stats/steps.h"

/* How many nights are read, unless the user says otherwise. */
#define HISTORY_NIGHTS 365

/* What a search recommended for a host. */
typedef struct {
    const char *host, *point;
    StatsInterval gain; /* over the default; unknown if that is kept */
} Pick;

typedef struct {
    const char *id;
    ExperimentState state;
    const char *commit; /* of the matrix's first variant; NULL for a tarball */
    double at;          /* by a clock that may have been wrong */
    GPtrArray *marks, *picks;
    int index; /* its place in the history, which is the order in which nights were run */
} Night;

/* One night of a series. */
typedef struct {
    const Night *night;
    const char *commit, *baseline_commit;
    const char *definition; /* interned; a series starts anew where this changes */
    StatsNight ratio;
} Reading;

/* A run of readings with no change point among them. */
typedef struct {
    const Reading *first, *last;
    StatsEstimate ratio;
} Level;

/* A variant against its baseline in one cell, night after night. */
typedef struct {
    const char *variant, *baseline;
    Cell cell;
    Metric metric;
    GArray *readings;  /* Reading */
    GPtrArray *levels; /* Level */
} Series;

typedef struct {
    const Series *series;
    const Reading *at;             /* the likeliest first night of the new level */
    const Reading *before, *after; /* it lies between these; the first is NULL if the series may have begun so */
    const Night *found;
    StatsEstimate size;
} Change;

typedef struct {
    Arena *arena;
    const char *watch;
    double margin;
    GPtrArray *nights, *series, *changes, *findings; /* Night, Series, Change, Finding */
} History;

/* Of the latest `limit` nights. A name that nightly has never run has none. */
History *history_load(Arena *arena, Store *store, const char *watch, int limit, GError **error);

/* The History of each watch. */
GPtrArray *history_load_all(Arena *arena, Store *store, int limit, GError **error);

/* NULL if there is none. */
const Night *history_last_night(const History *history);

/* "tpcb on icelake, 8 clients" */
const char *history_place(Arena *arena, const Cell *cell);

bool change_is_worse(const Change *change);

/* The confirmed regression that a change point is part of, or else the finding that dismissed it, or NULL. */
const Finding *change_finding(const History *history, const Change *change);

bool mark_concerns(const Mark *mark, const Series *series);

/* The Marks of the nights on which the change may have happened. */
GPtrArray *change_marks(const History *history, const Change *change);

/* When the last night before the change began, or 0. */
double change_since(const Change *change);
