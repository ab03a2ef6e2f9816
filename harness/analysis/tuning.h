/* Between experiments and the tuner. In a tuning experiment variant 0 is the baseline, and point p is variant p + 1. */
#pragma once

#include "harness/base/error.h"
#include "harness/model/experiment.h"
#include "tuner/result.h"

TunerGrid tuning_grid(const GPtrArray *axes);

/* A point's values (Pair). */
GPtrArray *tuning_values(Arena *arena, const GPtrArray *axes, int point);

/* With the matrix's budget if that is in trials, and otherwise the default. The host is NULL before a run. */
TunerPlan tuning_plan(const Experiment *experiment, const char *host, int cells);

/* A host's cells (Cell), in the tuner's order. */
GPtrArray *tuning_cells(Arena *arena, const Experiment *experiment, const char *host);

/* Where a host's search stands. The host must have cells. */
TunerSearch tuning_search(Arena *arena, const Experiment *experiment, const char *host);

typedef struct {
    const char *name;
    const Machine *machine;
    const Experiment *experiment; /* NULL for a replay */
    GPtrArray *cells;             /* Cell */
} TunedHost;

/* What tune, tune --replay and recommend report. */
typedef struct {
    const GPtrArray *axes; /* Constant */
    Metric metric;
    double margin;
    const char *strategy;
    GPtrArray *hosts;     /* TunedHost, in the results' order */
    TunerResult *result;  /* a class is an architecture and a CPU model; NULL if there are no hosts */
    TunerResult *by_arch; /* a class is an architecture, which is all that an #if can tell */
} Tuning;

/* Each host's class id, which is the index of the first host like it. A host of unknown kind is like no other. */
int *tuning_classes(Arena *arena, const GPtrArray *hosts, bool by_model);

/* Over all hosts of these experiments (Experiment), which must search the same grid by the same metric. */
Tuning *tuning_conclude(Arena *arena, const GPtrArray *experiments, GError **error);

/* "cap=256 delay=100" */
const char *tuning_point_name(Arena *arena, const Tuning *tuning, int point);

/* The first host of a class. */
const TunedHost *tuning_class_host(const Tuning *tuning, const TunerClassResult *class);
