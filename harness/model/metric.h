/* What is measured in a trial. Every metric is positive, so that a change in it is a ratio. */
#pragma once

#include "harness/base/error.h"

/* What a trial needs, besides the driver's summary, to give a metric. */
typedef enum {
    NEEDS_NOTHING,
    NEEDS_LATENCY_LOG,
    NEEDS_PROBES,
    NEEDS_BACKGROUND,
    NEEDS_STREAMING,
    NEEDS_CALLGRIND,
    NEEDS_HARDWARE_COUNTERS,
    NEEDS_KERNEL_COUNTERS,
    NEEDS_EXECUTIONS, /* this and all below: a workload that is timed by its executions */
    NEEDS_STATEMENT,
    NEEDS_PLANNING,
    NEEDS_SIZES,
} MetricNeed;

typedef struct {
    const char *title; /* for a column or an axis, with the unit */
    const char *unit;
    bool lower_is_better;
    const char *better, *worse; /* a report's words for a change in either direction */
    MetricNeed needs;
} MetricInfo;

/*
 * A row for each metric: its constant, its name, and its MetricInfo. load/trial_result.c and load/execution_result.c
 * compute the values. "failed" counts tries for each good transaction, since a count of failures is mostly zero.
 */
// clang-format off
#define METRICS(ROW) \
    ROW(METRIC_TPS, "tps", "tps", "tps", false, "faster", "slower", NEEDS_NOTHING) \
    ROW(METRIC_LATENCY, "latency", "mean latency, ms", "ms", true, "faster", "slower", NEEDS_NOTHING) \
    ROW(METRIC_P50, "latency_p50", "p50 latency, ms", "ms", true, "faster", "slower", NEEDS_LATENCY_LOG) \
    ROW(METRIC_P95, "latency_p95", "p95 latency, ms", "ms", true, "faster", "slower", NEEDS_LATENCY_LOG) \
    ROW(METRIC_P99, "latency_p99", "p99 latency, ms", "ms", true, "faster", "slower", NEEDS_LATENCY_LOG) \
    ROW(METRIC_CPU, "cpu_per_txn", "server CPU/txn, ms", "ms", true, "faster", "slower", NEEDS_PROBES) \
    ROW(METRIC_WAL_RATE, "wal_per_sec", "WAL bytes/s", "bytes/s", false, "more", "less", NEEDS_PROBES) \
    ROW(METRIC_WAL_BYTES, "wal_per_txn", "WAL bytes/txn", "bytes", true, "less", "more", NEEDS_PROBES) \
    ROW(METRIC_FAILED, "failed", "tries/good txn", "tries", true, "faster", "slower", NEEDS_NOTHING) \
    ROW(METRIC_SWITCHES, "context_switches", "ctx switches/txn", "switches", true, "faster", "slower", NEEDS_PROBES) \
    ROW(METRIC_BACKGROUND, "background_rate", "background tps", "tps", false, "faster", "slower", NEEDS_BACKGROUND) \
    ROW(METRIC_LAG, "lag", "replica's lag, ms", "ms", true, "less", "more", NEEDS_STREAMING) \
    ROW(METRIC_TIME, "time", "time, ms", "ms", true, "faster", "slower", NEEDS_EXECUTIONS) \
    ROW(METRIC_PLANNING, "planning_time", "planning, ms", "ms", true, "faster", "slower", NEEDS_PLANNING) \
    ROW(METRIC_EXECUTING, "execution_time", "execution, ms", "ms", true, "faster", "slower", NEEDS_PLANNING) \
    ROW(METRIC_MEMORY, "peak_memory", "peak memory, kB", "kB", true, "less", "more", NEEDS_EXECUTIONS) \
    ROW(METRIC_SIZE, "size", "size, kB", "kB", true, "smaller", "larger", NEEDS_SIZES) \
    ROW(METRIC_WAL, "wal_bytes", "WAL bytes", "bytes", true, "less", "more", NEEDS_EXECUTIONS) \
    ROW(METRIC_BUFFERS, "buffers", "buffers used", "buffers", true, "fewer", "more", NEEDS_STATEMENT) \
    ROW(METRIC_READS, "buffers_read", "buffers read", "buffers", true, "fewer", "more", NEEDS_STATEMENT) \
    ROW(METRIC_TEMP, "temp_bytes", "temporary bytes", "bytes", true, "less", "more", NEEDS_STATEMENT) \
    ROW(METRIC_SENT, "bytes_sent", "bytes sent", "bytes", true, "fewer", "more", NEEDS_STATEMENT) \
    ROW(METRIC_INSTRUCTIONS, "instructions", "instructions", "instructions", true, "less work", "more work", NEEDS_CALLGRIND) \
    ROW(METRIC_CPU_INSTRUCTIONS, "cpu_instructions", "CPU's instructions", "instructions", true, "fewer", "more", NEEDS_HARDWARE_COUNTERS) \
    ROW(METRIC_CYCLES, "cycles", "cycles", "cycles", true, "fewer", "more", NEEDS_HARDWARE_COUNTERS) \
    ROW(METRIC_BRANCH_MISSES, "branch_misses", "branch misses", "misses", true, "fewer", "more", NEEDS_HARDWARE_COUNTERS) \
    ROW(METRIC_CACHE_MISSES, "cache_misses", "cache misses", "misses", true, "fewer", "more", NEEDS_HARDWARE_COUNTERS) \
    ROW(METRIC_PAGE_FAULTS, "page_faults", "page faults", "faults", true, "fewer", "more", NEEDS_KERNEL_COUNTERS)
// clang-format on

#define METRIC_CONSTANT(constant, ...) constant,
typedef enum { METRICS(METRIC_CONSTANT) N_METRICS } Metric;

/* Both are in the order of Metric. The names end with a NULL. */
extern const char *const metric_names[];
extern const MetricInfo metric_info[N_METRICS];

/* What stands in the WAL metrics for no WAL at all, since zero has no ratio. */
#define METRIC_NO_WAL 1.0

/* The same for the counts of an execution, in which 1 is a true value. */
#define METRIC_NONE 0.5

/* Whether its values are whole numbers, of which zero is one. */
bool metric_is_count(Metric metric);

/* A value, or a mean of values, as a report gives it: METRIC_NO_WAL and METRIC_NONE are 0. */
double metric_shown(Metric metric, double value);

/* The level of an interval that stands alone. Those that share a level get theirs from stats_look_level(). */
#define CONFIDENCE 0.95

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

/* What goes before a metric's word for a change: "is" slower, but "does" more work. */
const char *metric_verb(Metric metric);

bool metric_is_time(Metric metric);

/* N_METRICS if there is none of that name. */
Metric metric_find(const char *name);

/* The same for a name that a user typed, with ERROR_INPUT if there is none. */
Metric metric_parse(const char *name, GError **error);
