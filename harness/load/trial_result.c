#include "harness/load/trial_result.h"

#include <math.h>
#include <string.h>

#include "harness/base/text.h"
#include "harness/base/units.h"
#include "harness/load/counts.h"
#include "harness/load/execution.h"
#include "harness/load/execution_result.h"

#define DRIVER_LINES 3
#define SERVER_LINES 6
#define LEAST_WAL_RECORD 24
#define WAL_PAGE 8192

/* A smaller part of the duration that went to connecting is not kept. */
#define LEAST_CONNECT_SHARE 0.01

/* A percentile needs so many samples beyond it. */
#define TAIL_SAMPLES 3

static void append_last(GString *out, const char *text, int count)
{
    g_autoptr(GRegex) noise = g_regex_new(
        "^((progress: |\\[ \\d+s \\] |pgbench \\(|pgbench: setting random seed).*)?\\n", G_REGEX_MULTILINE, 0, NULL);
    g_autofree char *safe = text_printable(text), *rest = g_regex_replace_literal(noise, safe, -1, 0, "", 0, NULL);
    g_autofree char *last = text_last_lines(rest, count);

    if (*g_strchomp(last))
        g_string_append_printf(out, "%s%s", out->len ? "\n" : "", last);
}

char *trial_result_last_lines(const Message *result)
{
    GString *text = g_string_new(NULL);

    append_last(text, message_get(result, "stderr", ""), DRIVER_LINES);
    if (!text->len) /* some drivers print their errors on standard output */
        append_last(text, message_get(result, "stdout", ""), DRIVER_LINES);
    append_last(text, message_get(result, "server_log", ""), SERVER_LINES);
    append_last(text, message_get(result, "replica_log", ""), SERVER_LINES);
    return g_string_free(text, FALSE);
}

static int by_value(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

/* One time in microseconds a line. A failed or skipped transaction has a word there. */
static void add_percentiles(Trial *trial, const char *text)
{
    static const struct {
        Metric metric;
        double rank;
    } percentiles[] = {{METRIC_P50, 0.5}, {METRIC_P95, 0.95}, {METRIC_P99, 0.99}};
    g_autoptr(GArray) times = g_array_new(FALSE, FALSE, sizeof(double));

    for (const char *line = text; *line; line += strcspn(line, "\n"), line += *line != '\0') {
        double time = g_ascii_isdigit(*line) ? g_ascii_strtod(line, NULL) : -1;

        if (time >= 0)
            g_array_append_val(times, time);
    }
    g_array_sort(times, by_value);
    for (size_t i = 0; i < G_N_ELEMENTS(percentiles); i++) {
        if (times->len * (1 - percentiles[i].rank) >= TAIL_SAMPLES)
            trial->values[percentiles[i].metric] =
                fmax(g_array_index(times, double, (guint)ceil(times->len * percentiles[i].rank) - 1), 1) / 1000;
    }
}

static void add_trend(Trial *trial, const GPtrArray *progress)
{
    int count = list_length(progress);
    double first = 0, last = 0;

    for (int i = 0; i < count / 3; i++) {
        first += ((ProgressPoint *)list_at(progress, i))->tps;
        last += ((ProgressPoint *)list_at(progress, count - 1 - i))->tps;
    }
    if (first > 0 && last > 0)
        trial_add_probe(trial, "trend", log(last / first));
}

/* Samples from before the first client connected, or after the last one left, say nothing. */
static Trial add_waits(Arena *arena, Trial *trial, const char *text)
{
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    Trial sums = counts_read(arena, "");
    double samples = 0;

    for (char **line = lines; *line && line[1]; line++) {
        if (g_str_has_prefix(*line, "sample ") && strstr(*line, WAIT_PREFIX)) {
            counts_add(&sums, *line);
            samples++;
        }
    }
    for (guint i = 0; i < sums.probes->len; i++) {
        const Probe *sum = &g_array_index(sums.probes, Probe, i);

        if (g_str_has_prefix(sum->name, WAIT_PREFIX))
            trial_add_probe(trial, sum->name, sum->value / samples);
    }
    if (samples > 0)
        trial_add_probe(trial, "samples", samples);
    return sums;
}

static void add_counters(Arena *arena, Trial *trial, const Message *result, const LoadSummary *run)
{
    const char *samples = message_get(result, "samples", ""), *first = strstr(samples, "\nsample");
    /* In a block job, the first sample is taken while the load stands still. */
    Trial sampled = add_waits(
        arena, trial, first && message_find(result, "measured_us", NULL) ? first + strlen("\nsample") : samples);
    Trial before = counts_read(arena, message_get(result, "before", ""));
    Trial after = counts_read(arena, message_get(result, "after", ""));
    double wal = trial_probe(&after, "wal") - trial_probe(&before, "wal"), transactions = (double)run->transactions;
    const char *const events[] = {"checkpoint", "autovacuum"};

    /* A server writes a few records of its own under any load, and a ratio of those would be noise. */
    bool none = wal <= transactions || wal < MIN(WAL_PAGE, LEAST_WAL_RECORD * transactions);

    trial->values[METRIC_WAL_BYTES] = none ? METRIC_NO_WAL : wal / transactions;
    trial->values[METRIC_WAL_RATE] = none ? METRIC_NO_WAL : wal / transactions * run->tps;
    for (size_t i = 0; i < G_N_ELEMENTS(events); i++) {
        double ended = trial_probe(&after, events[i]) - trial_probe(&before, events[i]);

        if (!isnan(ended))
            trial_add_probe(trial, events[i], ended > 0 || trial_probe(&sampled, events[i]) > 0);
    }
    trial->values[METRIC_LAG] = trial_probe(&sampled, "lag") / trial_probe(&sampled, "lags");
    trial_add_probe(trial, "data_per_buffers", trial_probe(&before, "data") / trial_probe(&before, "buffers"));
}

static double figure(const Message *result, const char *name)
{
    return message_find(result, name, NULL) ? (double)message_get_int(result, name, 0) : NAN;
}

static void add_usage(Trial *trial, const Message *result, const Cell *cell)
{
    double wall = figure(result, "wall_us"), total = figure(result, "host_total_us");
    double server = figure(result, "server_cpu_us"), driver = figure(result, "driver_cpu_us");
    double probes = figure(result, "probe_cpu_us"), transactions = (double)trial->transactions;
    double other = figure(result, "host_busy_us") - server - driver - probes -
                   (double)message_get_int(result, "background_cpu_us", 0);

    trial->values[METRIC_CPU] = server > 0 ? server / 1000 / transactions : NAN;
    trial->values[METRIC_SWITCHES] = figure(result, "host_switches") / transactions;
    trial_add_probe(trial, "driver_load", driver / wall / cell->threads);
    trial_add_probe(trial, "other_load", other < 0 ? 0 : other / total);
    trial_add_probe(trial, "steal", figure(result, "host_steal_us") / total);
    trial_add_probe(trial, "probe_share", probes / (server + driver + probes));
    trial_add_probe(trial, "disk_read_rate", figure(result, "server_read_bytes") / wall * 1e6);
}

static void add_figures(Arena *arena, TrialResult *parsed, const Message *result, const LoadSummary *run)
{
    LoadSummary background;
    bool has_background = pgbench_driver.parse(message_get(result, "background", ""), &background);
    Trial *trial = &parsed->trial;

    trial->transactions = run->transactions;
    trial->failed = run->failed;
    trial->retried = run->retried;
    trial->values[METRIC_TPS] = run->tps;
    trial->values[METRIC_LATENCY] = run->latency;
    trial->values[METRIC_P95] = run->p95;
    trial->values[METRIC_FAILED] =
        1 + (double)(run->failed + MAX(run->retries, run->retried)) / (double)run->transactions;
    trial->values[METRIC_BACKGROUND] = has_background ? background.tps : NAN;
    if (run->connect_share >= LEAST_CONNECT_SHARE)
        trial_add_probe(trial, "connect_share", run->connect_share);
    add_percentiles(trial, message_get(result, "latencies", ""));
    add_trend(trial, parsed->progress);
    add_counters(arena, trial, result, run);
}

static void add_texts(Arena *arena, Trial *trial, const Message *result)
{
    trial->settings = message_get(result, "settings", NULL);
    trial->profile = message_get(result, "profile", NULL);
    if (message_find(result, "profile_error", NULL)) {
        g_autofree char *safe = text_printable(message_get(result, "profile_error", ""));

        char *stop = strstr(g_strstrip(g_strdelimit(safe, "\n", ' ')), ". ");

        trial->error = arena_take(arena, g_strndup(safe, stop ? (gsize)(stop - safe) : strlen(safe)));
    }
}

/* Each client is always in a transaction, so the mean latency follows from the counts. */
static bool read_counts(const Message *result, const Cell *cell, LoadSummary *run)
{
    double good = figure(result, "transactions"), failed = figure(result, "failed");
    double seconds = figure(result, "measured_us") / 1e6;

    *run = (LoadSummary){good / seconds,
                         1000 * cell->clients * seconds / (good + failed),
                         NAN,
                         message_get_int(result, "transactions", 0),
                         message_get_int(result, "failed", 0),
                         message_get_int(result, "retried", 0),
                         message_get_int(result, "retries", 0),
                         NAN};
    return good > 0 && seconds > 0;
}

static GPtrArray *read_slices(Arena *arena, const Message *result, const Cell *cell)
{
    g_auto(GStrv) lines = g_strsplit(message_get(result, "slices", ""), "\n", -1);
    double seconds = figure(result, "slice_us") / 1e6, count;
    GPtrArray *points = arena_list(arena);

    for (char **line = lines; *line && seconds > 0 && parse_number(*line, &count); line++) {
        ProgressPoint *point = ARENA_NEW(arena, ProgressPoint, 1);

        *point = (ProgressPoint){(points->len + 1) * seconds, count / seconds,
                                 count > 0 ? 1000 * cell->clients * seconds / count : NAN};
        g_ptr_array_add(points, point);
    }
    return points;
}

static const char *explain_failure(Arena *arena, const Load *load, const Message *result)
{
    const char *origin, *refusal = actions_failure(arena, load, result, &origin);
    const char *replica = strstr(message_get(result, "replica_log", ""), "ERROR: ");

    if (!refusal)
        return arena_take(arena, trial_result_last_lines(result));
    g_autofree char *cause = text_printable(replica ? replica : "");

    return arena_printf(arena, "%s%s%.*s", refusal, replica ? "\nThe replica says: " : "", (int)strcspn(cause, "\n"),
                        cause);
}

TrialResult trial_result_read(Arena *arena, const Workload *workload, const Message *result, const Cell *cell)
{
    static const char *const kept[] = {"stdout", "stderr", "server_log", "replica_log", "background"};
    const Driver *driver = workload->driver;
    const char *output =
        arena_printf(arena, "%s%s", message_get(result, "stderr", ""), message_get(result, "stdout", ""));
    LoadSummary run = {0};
    bool counted = message_find(result, "measured_us", NULL);
    TrialResult parsed = {trial_empty(), arena_list(arena),
                          counted || workload->executed ? read_slices(arena, result, cell)
                                                        : driver_progress(arena, driver, output)};
    Trial *trial = &parsed.trial;

    trial->probes = counts_read(arena, "").probes;
    trial->status = (TrialStatus)text_index(trial_status_names, message_get(result, "status", "not-started"));
    trial->seconds = (double)message_get_int(result, "elapsed_ms", 0) / 1000;
    for (size_t i = 0; i < G_N_ELEMENTS(kept); i++) {
        /* A driver's own summary of an endless run includes the time for which it was stopped. */
        if (*message_get(result, kept[i], "") && !(counted && strcmp(kept[i], "stdout") == 0))
            pairs_set(arena, parsed.outputs, kept[i], message_get(result, kept[i], ""));
    }
    if (trial_is_ok(trial) && !(workload->executed ? execution_result_read(arena, workload, result, trial)
                                : counted          ? read_counts(result, cell, &run)
                                                   : driver->parse(output, &run)))
        trial->status = TRIAL_ABORTED;
    if (!trial_is_ok(trial)) {
        trial->error = counted && !run.transactions ? "No transaction ended within the measured time."
                                                    : explain_failure(arena, &(Load){workload, .cell = cell}, result);
        return parsed;
    }
    if (!workload->executed) {
        add_figures(arena, &parsed, result, &run);
        add_usage(trial, result, cell);
    }
    add_texts(arena, trial, result);
    trial_add_probe(trial, "padded", figure(result, "padded"));
    return parsed;
}
