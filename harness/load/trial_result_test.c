#include "harness/load/trial_result.h"

#include <math.h>
#include <string.h>

#define CLOSE(a, b) g_assert_cmpfloat_with_epsilon((a), (b), 1e-9)

static const Cell cell = {.clients = 4, .threads = 2};

static const char summary[] = "transaction type: <builtin: select only>\nscaling factor: 1\nquery mode: simple\n"
                              "number of clients: 4\nnumber of threads: 2\nduration: 10 s\n"
                              "number of transactions actually processed: 1000\n"
                              "number of failed transactions: 10 (0.990%)\nlatency average = 40.000 ms\n"
                              "initial connection time = 1.0 ms\ntps = 100.000000 (without initial connection time)\n";

/* The driver has printed the summary above, unless the side says otherwise. */
static Trial read_side(Arena *arena, SideResult side)
{
    if (!side.logs.output)
        side.logs.output = summary;
    return trial_result_read(arena, &(Workload){.driver = &pgbench_driver, .kind = &loop_kind}, &side,
                             &(TrialOrder){.cell = &cell})
        .trial;
}

#define READ(arena, ...) read_side((arena), (SideResult){__VA_ARGS__})

static void test_what_was_not_probed_is_unknown(void)
{
    g_autoptr(Arena) arena = arena_new();
    Trial trial = READ(arena, .status = RUN_OK);

    g_assert_true(trial_is_ok(&trial));
    CLOSE(trial.values[METRIC_TPS], 100);
    CLOSE(trial.values[METRIC_FAILED], 1.01);
    g_assert_true(isnan(trial.values[METRIC_CPU]) && isnan(trial.values[METRIC_WAL_RATE]) &&
                  isnan(trial.values[METRIC_P50]));
    g_assert_cmpuint(trial.probes->len, ==, 0);
}

static void test_an_aborted_run_has_no_rate(void)
{
    g_autoptr(Arena) arena = arena_new();
    Trial trials[] = {
        READ(arena, .status = RUN_ABORTED,
             .logs.errors = "progress: 1.0 s, 5.0 tps\npgbench: error: client 0 aborted\n",
             .logs.server_log = "ERROR: no\n"),
        READ(arena, .logs.output = "nothing useful\n"),
    };

    g_assert_cmpstr(trials[0].error, ==, "pgbench: error: client 0 aborted\nERROR: no");
    for (size_t i = 0; i < G_N_ELEMENTS(trials); i++) {
        g_assert_cmpint(trials[i].status, ==, TRIAL_ABORTED);
        g_assert_true(isnan(trials[i].values[METRIC_TPS]));
    }
}

static void test_percentiles(void)
{
    g_autoptr(Arena) arena = arena_new();
    g_autoptr(GString) times = g_string_new("failed\nskipped\n");

    for (int i = 200; i > 0; i--)
        g_string_append_printf(times, "%d\n", 1000 * i);
    Trial trial = READ(arena, .latencies = times->str);

    CLOSE(trial.values[METRIC_P50], 100);
    CLOSE(trial.values[METRIC_P95], 190);
    g_assert_true(isnan(trial.values[METRIC_P99]));
}

static void test_counters_and_samples(void)
{
    g_autoptr(Arena) arena = arena_new();
    Trial trial = READ(
        arena, .before = "wal=5000000000 xid=700 checkpoint=7 autovacuum=1 data=30 buffers=20\n",
        .after = "wal=5000200000 xid=1200 checkpoint=7 autovacuum=1 data=90 buffers=20\n",
        .samples =
            "4711\nsample\n\nsample wait:CPU=4\nsample wait:CPU=1 wait:LWLock/WALWrite=3 checkpoint=1\nsample wait:CP");

    CLOSE(trial.values[METRIC_WAL_BYTES], 200);
    CLOSE(trial.values[METRIC_WAL_RATE], 20000);
    CLOSE(trial_probe(&trial, "xids_per_txn"), 0.5);
    CLOSE(trial_probe(&trial, "wait:CPU"), 2.5);
    CLOSE(trial_probe(&trial, "wait:LWLock/WALWrite"), 1.5);
    CLOSE(trial_probe(&trial, "checkpoint"), 1);
    CLOSE(trial_probe(&trial, "autovacuum"), 0);
    CLOSE(trial_probe(&trial, "data_per_buffers"), 1.5);
    CLOSE(READ(arena, .before = "wal=0", .after = "wal=9000").values[METRIC_WAL_BYTES], 9);
    CLOSE(READ(arena, .before = "wal=0", .after = "wal=2000").values[METRIC_WAL_BYTES], METRIC_NO_WAL);
    CLOSE(READ(arena, .before = "wal=7", .after = "wal=7").values[METRIC_WAL_RATE], METRIC_NO_WAL);
}

static void test_usage(void)
{
    g_autoptr(Arena) arena = arena_new();
    UsageResult usage = {.wall_us = 10000000,
                         .server_cpu_us = 15040000,
                         .server_read_bytes = 50000000,
                         .replica_cpu_us = 4000000,
                         .has_host = true,
                         .host_total_us = 40000000,
                         .host_busy_us = 30000000,
                         .host_steal_us = 2000000,
                         .host_switches = 3000};
    Trial trial = READ(arena, .usage = &usage, .driver_cpu_us = 4900000, .sampler_cpu_us = 60000,
                       .sampler_backend_cpu_us = 40000, .background_cpu_us = 2000000);

    CLOSE(trial.values[METRIC_CPU], 15);
    CLOSE(trial.values[METRIC_SWITCHES], 3);
    CLOSE(trial_probe(&trial, "driver_load"), 0.245);
    CLOSE(trial_probe(&trial, "other_load"), 0.1);
    CLOSE(trial_probe(&trial, "steal"), 0.05);
    CLOSE(trial_probe(&trial, "probe_share"), 0.005);
    CLOSE(trial_probe(&trial, "disk_read_rate"), 5e6);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/trial_result/what_was_not_probed_is_unknown", test_what_was_not_probed_is_unknown);
    g_test_add_func("/trial_result/an_aborted_run_has_no_rate", test_an_aborted_run_has_no_rate);
    g_test_add_func("/trial_result/percentiles", test_percentiles);
    g_test_add_func("/trial_result/counters_and_samples", test_counters_and_samples);
    g_test_add_func("/trial_result/usage", test_usage);
    return g_test_run();
}
