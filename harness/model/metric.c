#include "harness/model/metric.h"

#include <math.h>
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

double metric_shown(Metric metric, double value)
{
    return (metric == METRIC_WAL_RATE || metric == METRIC_WAL_BYTES) && value == METRIC_NO_WAL ? 0 : value;
}

double metric_latency(double printed, double step, double counted)
{
    /* The counts include the moments in which clients start and stop. That is allowed for where digits are scarce. */
    double slack = printed < 1000 * step ? 0.01 * printed : 0;

    return counted > 0 && fabs(counted - printed) <= step + slack ? counted : printed;
}

bool metric_failures_are_few(double transactions, double failed)
{
    return failed <= 0.001 * transactions;
}
