/* What nightly and bisect keep between runs. A watch is a matrix that nightly runs, and goes by its name. */
#pragma once

#include "harness/store/store.h"

/* An experiment that nightly or bisect started: a row of the table "errand". */
typedef struct {
    const char *id;
    ExperimentState state;
    const char *watch;       /* if it is one of that watch's nights; otherwise NULL */
    const char *fingerprint; /* equal for experiments that measure the same */
    const char *setup;       /* equal for those that differ only in their variants */
    bool closed;             /* a night that has been judged, and is not taken up again */
    double created_at;
} AutoExperiment;

/* For an experiment that is in the store. */
bool store_add_automatic(Store *store, const AutoExperiment *record, GError **error);
bool store_close_night(Store *store, const char *id, GError **error);

/* A watch's latest nights (AutoExperiment), the oldest first. */
GPtrArray *store_nights(Store *store, Arena *arena, const char *watch, int limit, GError **error);

/* The newest one with this fingerprint that is not a night, as a list of one or none. */
GPtrArray *store_find_automatic(Store *store, Arena *arena, const char *fingerprint, GError **error);

/* The names (char) of the watches that have a night, or a finding that has not been cleared. */
GPtrArray *store_watches(Store *store, Arena *arena, GError **error);

typedef enum {
    FINDING_REGRESSION,
    FINDING_DISMISSED, /* a change that a second measurement did not confirm */
    FINDING_PATCH,     /* a patch no longer applies or builds */
    FINDING_FAILURE,
    FINDING_UNKNOWN,
} FindingKind;

extern const char *const finding_names[];

typedef struct {
    gint64 key;
    const char *watch;
    FindingKind kind;
    const char *subject; /* what tells it from others of its kind; for the first three, a variant */
    const char *place;   /* the cell in which a change was measured again; otherwise empty */
    const char *summary; /* one line */
    const char *detail;
    const char *experiment; /* may be NULL */
    double since, until;    /* a change lies between the nights that began then; 0 is before the first */
    double raised_at;
    double cleared_at; /* when a failure was seen to have ended; until then 0 */
} Finding;

bool store_add_finding(Store *store, const Finding *finding, GError **error);
bool store_clear_finding(Store *store, const Finding *finding, GError **error);

/* A watch's Findings, the oldest first. With a channel, only those that were not delivered through it. */
GPtrArray *store_findings(Store *store, Arena *arena, const char *watch, const char *channel, GError **error);
bool store_add_delivery(Store *store, const Finding *finding, const char *channel, GError **error);
