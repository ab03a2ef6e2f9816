#include "harness/load/loop_result.h"

#include <math.h>
#include <string.h>

#include "harness/base/text.h"
#include "harness/base/units.h"
#include "harness/load/counts.h"

#define LEAST_WAL_RECORD 24
#define WAL_PAGE 8192

/* A smaller part of the duration that went to connecting is not kept. */
#define LEAST_CONNECT_SHARE 0.01

/* A trial has a steady rate if it has so many turns, and a session waited for the disk at the end of such a part. */
#define STEADY_TURNS 10
#define AT_DISK_SHARE 0.05

/* A percentile needs so many samples beyond it. */
#define TAIL_SAMPLES 3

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

static void add_counters(Arena *arena, Trial *trial, const SideResult *side, const LoadSummary *run)
{
    Trial sampled = counts_add_waits(arena, trial, or_empty(side->samples));
    Trial before = counts_read(arena, or_empty(side->before));
    Trial after = counts_read(arena, or_empty(side->after));
    double wal = trial_probe(&after, "wal") - trial_probe(&before, "wal"), transactions = (double)run->transactions;
    const char *const events[] = {"checkpoint", "autovacuum"};

    /* A server writes a few records of its own under any load, and a ratio of those would be noise. */
    bool none = wal <= transactions || wal < MIN(WAL_PAGE, LEAST_WAL_RECORD * transactions);

    trial->values[METRIC_WAL_BYTES] = none ? METRIC_NO_WAL : wal / transactions;
    trial->values[METRIC_WAL_RATE] = none ? METRIC_NO_WAL : wal / transactions * run->tps;
    trial_add_probe(trial, "xids_per_txn", (trial_probe(&after, "xid") - trial_probe(&before, "xid")) / transactions);
    for (size_t i = 0; i < G_N_ELEMENTS(events); i++) {
        double ended = trial_probe(&after, events[i]) - trial_probe(&before, events[i]);

        if (!isnan(ended))
            trial_add_probe(trial, events[i], ended > 0 || trial_probe(&sampled, events[i]) > 0);
    }
    trial->values[METRIC_LAG] = trial_probe(&sampled, "lag") / trial_probe(&sampled, "lags");
    trial_add_probe(trial, "data_per_buffers", trial_probe(&before, "data") / trial_probe(&before, "buffers"));
}

static void add_usage(Trial *trial, const SideResult *side, const Cell *cell)
{
    const UsageResult *usage = side->usage;
    double wall = (double)usage->wall_us, total = usage->has_host ? (double)usage->host_total_us : NAN;
    double server = usage->server_cpu_us ? (double)(usage->server_cpu_us - side->sampler_backend_cpu_us) : NAN;
    double driver = (double)side->driver_cpu_us, transactions = (double)trial->transactions;
    double probes = (double)(side->sampler_cpu_us + side->sampler_backend_cpu_us);
    double beside = (double)(side->background_cpu_us + usage->replica_cpu_us);
    double other = (double)usage->host_busy_us - server - driver - probes - beside;

    trial->values[METRIC_CPU] = server > 0 ? server / 1000 / transactions : NAN;
    trial_add_probe(trial, "system_ms", server > 0 ? (double)usage->server_system_us / 1000 / transactions : NAN);
    trial->values[METRIC_SWITCHES] = usage->has_host ? (double)usage->host_switches / transactions : NAN;
    trial_add_probe(trial, "driver_load", driver / wall / cell->threads);
    trial_add_probe(trial, "other_load", (other < 0 ? 0 : other) / total);
    trial_add_probe(trial, "steal", (double)usage->host_steal_us / total);
    trial_add_probe(trial, "probe_share", probes / (server + driver + probes));
    if (usage->server_cpu_us)
        trial_add_probe(trial, "disk_read_rate", (double)usage->server_read_bytes / wall * 1e6);
}

static void add_figures(Arena *arena, TrialResult *parsed, const SideResult *side, const LoadSummary *run)
{
    LoadSummary background;
    bool has_background = pgbench_driver.parse(or_empty(side->background), &background);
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
    add_percentiles(trial, or_empty(side->latencies));
    add_trend(trial, parsed->progress);
    add_counters(arena, trial, side, run);
}

/* Each client is always in a transaction, so the mean latency follows from the counts. */
static bool read_counts(const LoopResult *loop, const Cell *cell, LoadSummary *run)
{
    double good = (double)loop->transactions, seconds = (double)loop->measured_us / 1e6;

    *run = (LoadSummary){.tps = good / seconds,
                         .latency = 1000 * cell->clients * seconds / (good + (double)loop->failed),
                         .p95 = NAN,
                         .transactions = loop->transactions,
                         .failed = loop->failed,
                         .retried = loop->retried,
                         .retries = loop->retries,
                         .connect_share = NAN};
    return good > 0 && seconds > 0;
}

static GPtrArray *read_slices(Arena *arena, const LoopResult *loop, const Cell *cell)
{
    g_auto(GStrv) lines = g_strsplit(or_empty(loop->slices), "\n", -1);
    double seconds = (double)loop->slice_us / 1e6, count;
    GPtrArray *points = arena_list(arena);

    for (char **line = lines; *line && seconds > 0 && parse_number(*line, &count); line++) {
        ProgressPoint *point = ARENA_NEW(arena, ProgressPoint, 1);

        *point = (ProgressPoint){(points->len + 1) * seconds, count / seconds,
                                 count > 0 ? 1000 * cell->clients * seconds / count : NAN};
        g_ptr_array_add(points, point);
    }
    return points;
}

/* The mean rate of the quicker half of the turns. `text` has the microseconds and the transactions of a turn on each
 * line. */
static double steady_rate(const char *text)
{
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    g_autoptr(GArray) rates = g_array_new(FALSE, FALSE, sizeof(double));
    double sum = 0;

    for (char **line = lines; *line && **line; line++) {
        char *rest;
        double seconds = g_ascii_strtod(*line, &rest) / 1e6, rate = g_ascii_strtod(rest, NULL) / seconds;

        g_array_append_val(rates, rate);
    }
    g_array_sort(rates, by_value);
    guint slower = rates->len / 2;

    for (guint i = slower; i < rates->len; i++)
        sum += g_array_index(rates, double, i);
    return sum / (rates->len - slower);
}

static void add_stalls(Trial *trial, const SideResult *side)
{
    const TurnsResult *account = side->turns;
    double steady = steady_rate(or_empty(side->loop->turns));

    if (account->count >= STEADY_TURNS && (double)account->at_disk >= AT_DISK_SHARE * (double)account->count &&
        steady > 0)
        trial_add_probe(trial, "stall_share", 1 - trial->values[METRIC_TPS] / steady);
}

bool loop_result_read(Arena *arena, const Load *load, const SideResult *side, TrialResult *result)
{
    const Driver *driver = load->workload->driver;
    const char *output = arena_printf(arena, "%s%s", or_empty(side->logs.errors), or_empty(side->logs.output));
    LoadSummary run = {0};

    if (load->transactions) {
        result->trial.transactions = load->transactions;
        return side->status == RUN_OK;
    }
    result->progress = side->loop ? read_slices(arena, side->loop, load->cell) : driver_progress(arena, driver, output);
    if (side->status != RUN_OK || (!side->loop && !driver->parse(output, &run)))
        return false;
    if (side->loop && !read_counts(side->loop, load->cell, &run)) {
        result->trial.error = "No transaction ended within the measured time.";
        return false;
    }
    add_figures(arena, result, side, &run);
    if (side->loop && side->turns)
        add_stalls(&result->trial, side);
    if (side->usage)
        add_usage(&result->trial, side, load->cell);
    return true;
}
