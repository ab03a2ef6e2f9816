#include "harness/load/driver.h"

#include <math.h>

#define CLOSE(a, b) g_assert_cmpfloat_with_epsilon((a), (b), 1e-9)

#define COUNTS "number of clients: 4\nduration: 10 s\nnumber of transactions actually processed: 1000\n"
#define PGBENCH                                                                                                        \
    COUNTS "latency average = 0.040 ms\ninitial connection time = 500.0 ms\n"                                          \
           "tps = 99000.000000 (without initial connection time)\n"                                                    \
           "SQL script 1: a.sql\n - 500 transactions (50.0% of total, tps = 5.0)\n - latency average = 9.000 ms\n"
#define SYSBENCH                                                                                                       \
    "Number of threads: 8\n    transactions:      3000   (299.50 per sec.)\n"                                          \
    "    ignored errors:    3      (0.30 per sec.)\n         avg:   0.27\n         95th percentile:  0.41\n"           \
    "         sum:   801.00\n    events (avg/stddev):  375.0/1.0\n"

static void test_summaries(void)
{
    LoadSummary summary;

    g_assert_true(pgbench_driver.parse(PGBENCH, &summary));
    CLOSE(summary.tps, 99000);
    CLOSE(summary.latency, 4 / 99.0);
    CLOSE(summary.connect_share, 0.05);
    g_assert_true(pgbench_driver.parse(COUNTS "tps = 90.0 (including connections establishing)\n"
                                              "tps = 100.0 (excluding connections establishing)\n",
                                       &summary));
    CLOSE(summary.tps, 100);
    g_assert_true(pgbench_driver.parse(COUNTS "tps = 90.0 (including reconnection times)\n", &summary));
    CLOSE(summary.tps, 90);
    g_assert_true(drivers[1]->parse(SYSBENCH, &summary));
    CLOSE(summary.tps, 299.5);
    CLOSE(summary.latency, 0.267);
    CLOSE(summary.p95, 0.41);
    g_assert_cmpint(summary.retried, ==, 3);
}

static void test_only_one_whole_run_is_read(void)
{
    static const char *const texts[] = {
        "",
        COUNTS,
        COUNTS "tps = 10",
        COUNTS "tps = 1,5 (without initial connection time)\n",
        COUNTS "> tps = 1.5 (without initial connection time)\n",
        PGBENCH PGBENCH,
        "pgbench: error: client 3 script 0 aborted in command 1: \xff\n" PGBENCH,
        PGBENCH "Run was aborted\n",
        SYSBENCH SYSBENCH,
        "FATAL: no\n" SYSBENCH,
    };
    LoadSummary summary;

    for (const Driver *const *driver = drivers; (*driver)->parse; driver++) {
        for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
            g_assert_false((*driver)->parse(texts[i], &summary));
    }
}

static void test_progress(void)
{
    static const char text[] =
        "progress: 1.0 s, 480.5 tps, lat 8.250 ms stddev 1.100, 0 failed\n"
        "progress: 2.0 s, 0.0 tps, lat -nan ms stddev -nan\n"
        "[ 3s ] thds: 8 tps: 310.25 qps: 6205.00 (r/w/o: 1/2/3) lat (ms,95%): 41.10 err/s: 0.00\n"
        "[ 3s ] queue length: 0, concurrency: 1\nprogress: 5.0 s, 47";
    g_autoptr(Arena) arena = arena_new();
    g_autoptr(GString) seen = g_string_new(NULL);

    for (const Driver *const *driver = drivers; (*driver)->parse; driver++) {
        EACH (ProgressPoint, point, driver_progress(arena, *driver, text))
            g_string_append_printf(seen, "%g %g %g;", point->second, point->tps, point->latency);
    }
    g_assert_cmpstr(seen->str, ==, "1 480.5 8.25;2 0 nan;3 310.25 nan;");
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/driver/summaries", test_summaries);
    g_test_add_func("/driver/only_one_whole_run_is_read", test_only_one_whole_run_is_read);
    g_test_add_func("/driver/progress", test_progress);
    return g_test_run();
}
