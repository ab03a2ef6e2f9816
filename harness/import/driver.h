/* What pgbench and sysbench print. */
#pragma once

#include "harness/base/arena.h"
#include "harness/base/error.h"

typedef struct {
    double second, tps;
    double latency; /* milliseconds; NAN if not given */
} ProgressPoint;

/* One run. What the output does not give is NAN, or 0 for a count. */
typedef struct {
    int line;     /* where it starts */
    bool aborted; /* or cut short, or without one good transaction: its tps is no sample */
    const char *script;
    int clients, threads, scale;
    double tps;     /* without the time to connect, where both are given */
    double latency; /* the mean, in milliseconds */
    double p95;     /* sysbench's own */
    gint64 transactions, failed, retried;
} DriverRun;

/* The runs (DriverRun) in some output, in order; none if it is neither program's. They live in the arena. */
GPtrArray *driver_runs(Arena *arena, const char *text);

/* The lines (ProgressPoint) of pgbench -P or sysbench --report-interval. They live in the arena. */
GPtrArray *driver_progress(Arena *arena, const char *text);
