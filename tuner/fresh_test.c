/* Confirmation and the guard: each outcome, and how often noise alone gives a confident one. */
#include <glib.h>
#include <math.h>

#include "tuner/benchmark/table_host.h"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(TunerResult, tuner_result_free)

/* Nine points, of which the default is 4. */
static TableHost hill(int cells, double step)
{
    TableHost table = table_host_new(2, 3, 0.005, 1);

    table.plan.cells = cells;
    table_host_hill(&table, 0, step);
    return table;
}

/* A point's height changes in one cell when the search is over. */
static TunerResult *tune_with_surprise(TableHost *table, int point, int cell, double height)
{
    SimRun sim;

    table_host_start(table, &sim);
    sim_search(&sim);
    table->height[cell][point] = height;
    sim_confirm(&sim, 1);

    TunerResult *result = sim_conclude(&sim, 1);

    sim_clear(&sim);
    return result;
}

static void assert_near(StatsInterval interval, double height)
{
    g_assert_cmpfloat_with_epsilon(interval.change, expm1(height), 0.006);
    g_assert_cmpfloat(interval.low, <, interval.change);
    g_assert_cmpfloat(interval.high, >, interval.change);
    g_assert_cmpfloat(interval.high - interval.low, <, 0.05);
}

static void assert_default_kept(const TunerResult *result, TunerOutcome outcome)
{
    g_assert_cmpint(result->hosts->outcome, ==, outcome);
    g_assert_true(result->hosts->keep_default);
    g_assert_cmpint(result->hosts->recommended, ==, tuner_default_point(&result->grid));
}

static void test_gains(void)
{
    TableHost table = hill(2, 0.04);

    table.plan.with_master = true;
    table.master = -0.05;
    table.height[1][0] = 0.16;

    g_autoptr(TunerResult) result = table_host_tune(&table, 1);
    const TunerHostResult *host = result->hosts;

    g_assert_cmpint(host->outcome, ==, TUNER_IMPROVED);
    g_assert_cmpint(host->recommended, ==, 0);
    g_assert_cmpint(host->gain.guard, ==, TUNER_GUARD_HELD);
    assert_near(host->gain.over_default, 0.12);
    assert_near(host->gain.over_master, 0.17);
    assert_near(host->default_over_master, 0.05);
    assert_near(host->cells[0].over_default, 0.08);
    assert_near(host->cells[1].over_default, 0.16);
}

static void test_lower_latency_wins(void)
{
    TableHost table = hill(2, -0.04);

    table.plan.lower_is_better = true;

    g_autoptr(TunerResult) result = table_host_tune(&table, 1);

    g_assert_cmpint(result->hosts->recommended, ==, 0);
    g_assert_cmpint(result->hosts->gain.guard, ==, TUNER_GUARD_HELD);
    g_assert_cmpint(result->hosts->points[8].standing, ==, TUNER_WORSE);
    assert_near(result->hosts->gain.over_default, -0.08);
    assert_near(result->hosts->effects[0].changes[0], -0.04);
}

static void test_gain_is_from_fresh_trials(void)
{
    TableHost table = hill(1, 0.1);
    g_autoptr(TunerResult) result = tune_with_surprise(&table, 0, 0, 0.03);

    g_assert_cmpint(result->hosts->recommended, ==, 0);
    assert_near(result->hosts->gain.over_default, 0.03);
}

static void test_slower_winner_is_not_best(void)
{
    TableHost table = hill(1, 0.005);

    table.noise = 0.002;

    g_autoptr(TunerResult) result = tune_with_surprise(&table, 0, 0, -0.005);

    assert_default_kept(result, TUNER_NO_GAIN_SHOWN);
    g_assert_cmpint(result->hosts->winner, ==, 0);
    g_assert_cmpint(result->hosts->points[0].standing, ==, TUNER_WORSE);
    g_assert_cmpint(result->hosts->points[1].standing, !=, TUNER_WITHIN_MARGIN);
    g_assert_cmpint(result->hosts->points[4].standing, ==, TUNER_WITHIN_MARGIN);
}

static void test_default_wins(void)
{
    TableHost table = hill(1, 0);

    table_host_hill(&table, 4, 0.03);

    g_autoptr(TunerResult) result = table_host_tune(&table, 1);

    assert_default_kept(result, TUNER_DEFAULT_WON);
}

static void test_identical_results_keep_the_default(void)
{
    TableHost table = table_host_new(2, 4, 0, 1);
    g_autoptr(TunerResult) result = table_host_tune(&table, 1);

    assert_default_kept(result, TUNER_DEFAULT_WON);
    for (int point = 0; point < 16; point++)
        g_assert_cmpint(result->hosts->points[point].standing, ==, TUNER_WITHIN_MARGIN);
}

static void test_winner_crashes(void)
{
    TableHost table = hill(2, 0.04);
    g_autoptr(TunerResult) result = tune_with_surprise(&table, 0, 1, NAN);

    assert_default_kept(result, TUNER_WINNER_DROPPED);
    g_assert_true(isnan(result->hosts->gain.over_default.change));
    g_assert_cmpint(result->hosts->points[0].standing, ==, TUNER_DROPPED);
}

static void test_default_crashes(void)
{
    TableHost table = hill(1, 0.04);

    table.plan.with_master = true;
    table_host_set(&table, 4, NAN);

    g_autoptr(TunerResult) result = table_host_tune(&table, 1);

    g_assert_cmpint(result->hosts->outcome, ==, TUNER_DEFAULT_DROPPED);
    g_assert_cmpint(result->hosts->recommended, ==, TUNER_NO_POINT);
    g_assert_false(result->hosts->keep_default);
    assert_near(result->hosts->gain.over_master, 0.08);
}

static void test_no_early_look(void)
{
    TableHost table = hill(1, 0.1);
    SimRun sim;

    table_host_start(&table, &sim);
    sim_search(&sim);
    sim_confirm(&sim, 1);
    sim.search.finished = false;

    g_autoptr(TunerResult) result = sim_conclude(&sim, 1);

    g_assert_cmpint(result->hosts->outcome, ==, TUNER_UNFINISHED);
    g_assert_cmpint(result->hosts->recommended, ==, TUNER_NO_POINT);
    g_assert_true(isnan(result->hosts->gain.over_default.change));
    sim_clear(&sim);
}

static void test_failed_trial_voids_its_block(void)
{
    TableHost table = hill(2, 0.04);
    SimRun sim;

    table.plan.confirm_blocks = 12;
    table_host_start(&table, &sim);
    sim_search(&sim);
    sim_confirm(&sim, 1);
    sim.trials[sim.search.n_trials - 1].value = NAN;

    g_autoptr(TunerResult) result = sim_conclude(&sim, 1);

    g_assert_cmpint(result->hosts->blocks, ==, 11);
    assert_near(result->hosts->gain.over_default, 0.08);
    sim_clear(&sim);
}

static void test_guard_steers_the_search(void)
{
    TableHost table = hill(2, 0);

    table.height[0][0] = 0.4;
    table.height[1][0] = -0.06;
    table_host_set(&table, 8, 0.05);

    g_autoptr(TunerResult) result = table_host_tune(&table, 1);

    g_assert_cmpint(result->hosts->recommended, ==, 8);
    g_assert_true(result->hosts->points[0].slows_cell);
    g_assert_cmpint(result->hosts->points[0].standing, !=, TUNER_WITHIN_MARGIN);
}

static void test_guard_vetoes_the_winner(void)
{
    TableHost table = hill(2, 0.1);
    g_autoptr(TunerResult) result = tune_with_surprise(&table, 0, 1, -0.05);

    assert_default_kept(result, TUNER_BREAKS_GUARD);
    g_assert_cmpfloat(result->hosts->gain.over_default.low, >, 0);
    g_assert_cmpint(result->hosts->cells[0].guard, ==, TUNER_GUARD_HELD);
    g_assert_cmpint(result->hosts->cells[1].guard, ==, TUNER_GUARD_BROKEN);
}

/* Eight noisy cells are eight chances to see a slowdown that is not there. */
static void test_noise_decides_no_guard(void)
{
    int broken = 0, held = 0;

    for (uint64_t seed = 0; seed < 200; seed++) {
        TableHost table = table_host_new(1, 2, 0.15, seed);

        table.plan.cells = 8;
        table_host_set(&table, 0, 1);

        SimRun sim;

        table_host_start(&table, &sim);
        sim_search(&sim);
        table_host_set(&table, 0, -0.015);
        sim_confirm(&sim, 1);

        g_autoptr(TunerResult) result = sim_conclude(&sim, 1);

        broken += result->hosts->gain.guard == TUNER_GUARD_BROKEN;
        held += result->hosts->gain.guard == TUNER_GUARD_HELD;
        sim_clear(&sim);
    }
    g_assert_cmpint(broken, <=, 10);
    g_assert_cmpint(held, ==, 0);
}

static void test_flat_keeps_the_default(void)
{
    int kept = 0, missed = 0;

    for (uint64_t seed = 0; seed < 600; seed++) {
        TableHost table = table_host_new(2, 4, 0.03, seed);
        g_autoptr(TunerResult) result = table_host_tune(&table, 1);

        kept += result->hosts->keep_default;
        missed += result->hosts->gain.over_default.low > 0 || result->hosts->gain.over_default.high < 0;
    }
    g_assert_cmpint(kept, >=, 570);
    /* Too few misses would mean that the intervals are too wide. */
    g_assert_cmpint(missed, >=, 15);
    g_assert_cmpint(missed, <=, 42);
}

static bool has_verdict(StatsInterval interval)
{
    return interval.low > 0 || interval.high < 0;
}

static void test_all_rows_share_one_error_rate(void)
{
    int wrong = 0;

    for (uint64_t seed = 0; seed < 1000; seed++) {
        TableHost table = table_host_new(1, 3, 0.03, seed);

        table.plan.cells = 2;
        table.plan.with_master = true;
        g_autoptr(TunerResult) result = table_host_tune(&table, 1);
        const TunerHostResult *host = result->hosts;
        bool any = has_verdict(host->gain.over_default) || has_verdict(host->gain.over_master) ||
                   has_verdict(host->default_over_master);

        for (int cell = 0; cell < 2; cell++)
            any |= has_verdict(host->cells[cell].over_default) || has_verdict(host->cells[cell].over_master);
        wrong += any;
    }
    g_assert_cmpint(wrong, >, 10);
    g_assert_cmpint(wrong, <=, 55);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/fresh/gains", test_gains);
    g_test_add_func("/fresh/lower-latency-wins", test_lower_latency_wins);
    g_test_add_func("/fresh/gain-is-from-fresh-trials", test_gain_is_from_fresh_trials);
    g_test_add_func("/fresh/slower-winner-is-not-best", test_slower_winner_is_not_best);
    g_test_add_func("/fresh/default-wins", test_default_wins);
    g_test_add_func("/fresh/identical-results-keep-the-default", test_identical_results_keep_the_default);
    g_test_add_func("/fresh/winner-crashes", test_winner_crashes);
    g_test_add_func("/fresh/default-crashes", test_default_crashes);
    g_test_add_func("/fresh/no-early-look", test_no_early_look);
    g_test_add_func("/fresh/failed-trial-voids-its-block", test_failed_trial_voids_its_block);
    g_test_add_func("/fresh/guard-steers-the-search", test_guard_steers_the_search);
    g_test_add_func("/fresh/guard-vetoes-the-winner", test_guard_vetoes_the_winner);
    g_test_add_func("/fresh/noise-decides-no-guard", test_noise_decides_no_guard);
    g_test_add_func("/fresh/flat-keeps-the-default", test_flat_keeps_the_default);
    g_test_add_func("/fresh/all-rows-share-one-error-rate", test_all_rows_share_one_error_rate);
    return g_test_run();
}
