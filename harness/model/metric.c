#include "harness/model/metric.h"

#include <math.h>
#include <string.h>

#include "harness/base/text.h"

#define NAME(constant, name, ...) name,
#define INFO(constant, name, ...) {__VA_ARGS__},

const char *const metric_names[N_METRICS + 1] = {METRICS(NAME) NULL};
const MetricInfo metric_info[N_METRICS] = {METRICS(INFO)};

Metric metric_find(const char *name)
{
    int i = 0;

    while (i < N_METRICS && strcmp(metric_names[i], name) != 0)
        i++;
    return (Metric)i;
}

const char *metric_verb(Metric metric)
{
    return metric == METRIC_INSTRUCTIONS ? "does" : "is";
}

bool metric_is_time(Metric metric)
{
    return strcmp(metric_info[metric].unit, "ms") == 0;
}

bool metric_is_count(Metric metric)
{
    return metric_info[metric].needs >= NEEDS_EXECUTIONS && !metric_is_time(metric);
}

double metric_shown(Metric metric, double value)
{
    if (metric_is_count(metric))
        return value < METRIC_NONE * 1.001 ? 0 : value;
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

Metric metric_parse(const char *name, GError **error)
{
    g_autofree char *names = g_strjoinv(", ", (char **)metric_names);
    Metric metric = metric_find(name);

    if (metric == N_METRICS)
        error_at(error, "--metric",
                 "there is no metric \"%s\"\ndetail: The metrics are %s.\nhint: The nearest is \"%s\".", name, names,
                 text_nearest(name, metric_names));
    return metric;
}
