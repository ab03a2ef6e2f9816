/* What is measured in a trial. Every metric is positive, so that a change in it is a ratio. */
#pragma once

#include <stdbool.h>

typedef enum {
    METRIC_TPS,
    METRIC_LATENCY,
    METRIC_P50,
    METRIC_P95,
    METRIC_P99,
    METRIC_CPU,
    METRIC_WAL_RATE,
    METRIC_WAL_BYTES,
    METRIC_FAILED, /* as tries for each good transaction, since a count of failures is mostly zero */
    METRIC_SWITCHES,
    METRIC_BACKGROUND,
    N_METRICS,
} Metric;

typedef struct {
    const char *title; /* with its unit */
    bool lower_is_better;
} MetricInfo;

/* Both are in the order of Metric. The names end with a NULL. */
extern const char *const metric_names[];
extern const MetricInfo metric_info[N_METRICS];

/* What stands in the WAL metrics for no WAL at all, since zero has no ratio. */
#define METRIC_NO_WAL 1.0

/* A value, or a mean of values, as a report gives it: METRIC_NO_WAL is 0. */
double metric_shown(Metric metric, double value);

/* A report says so if connecting took more than this part of a run. */
#define NOTABLE_CONNECT_SHARE 0.1

/* The last digit of a latency that pgbench prints, in milliseconds. */
#define LATENCY_STEP 0.001

/*
 * The mean latency that follows from a run's counts, if that is the printed one with more digits. Otherwise the
 * printed one: the clients then spent time on something else, such as connecting. `step` is its last digit.
 */
double metric_latency(double printed, double step, double counted);

/* Whether so few transactions failed that the clients' time can be taken as that of the good ones. */
bool metric_failures_are_few(double transactions, double failed);

/* N_METRICS if there is none of that name. */
Metric metric_find(const char *name);
