#include "harness/model/metric.h"

#include <string.h>

const char *const metric_names[N_METRICS + 1] = {
    "tps",         "latency",     "latency_p50", "latency_p95",      "latency_p99",     "cpu_per_txn",
    "wal_per_sec", "wal_per_txn", "failed",      "context_switches", "background_rate",
};

const MetricInfo metric_info[N_METRICS] = {
    {"tps", false},
    {"mean latency, ms", true},
    {"p50 latency, ms", true},
    {"p95 latency, ms", true},
    {"p99 latency, ms", true},
    {"server CPU/txn, ms", true},
    {"WAL bytes/s", false},
    {"WAL bytes/txn", true},
    {"tries/good txn", true},
    {"ctx switches/txn", true},
    {"background tps", false},
};

Metric metric_find(const char *name)
{
    int i = 0;

    while (i < N_METRICS && strcmp(metric_names[i], name) != 0)
        i++;
    return (Metric)i;
}
