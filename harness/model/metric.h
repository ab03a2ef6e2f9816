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

/* N_METRICS if there is none of that name. */
Metric metric_find(const char *name);
