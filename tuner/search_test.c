/* What is measured next: grids, budgets, races, dropped points and resuming. */
#include <glib.h>
#include <math.h>
#include <string.h>

#include "tuner/benchmark/surface.h"
#include "tuner/benchmark/table_host.h"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(TunerResult, tuner_result_free)

static void test_point_ids(void)
{
    TunerGrid grid = {3, {{2, 1, false}, {3, 0, false}, {4, 2, false}}};

    g_assert_cmpint(tuner_points(&grid), ==, 24);
    g_assert_cmpint(tuner_default_point(&grid), ==, 14);
    for (int point = 0; point < 24; point++) {
        int values[] = {tuner_value(&grid, point, 0), tuner_value(&grid, point, 1), tuner_value(&grid, point, 2)};

        g_assert_cmpint(values[2], ==, point % 4);
        g_assert_cmpint(tuner_point(&grid, values), ==, point);
    }
}

static void test_bad_grids(void)
{
    static const TunerGrid grids[] = {
        {0, {{2, 0, false}}},
        {TUNER_MAX_AXES + 1, {{2, 0, false}}},
        {1, {{0, 0, false}}},
        {1, {{3, 3, false}}},
        {1, {{3, -1, false}}},
        {1, {{TUNER_MAX_POINTS + 1, 0, false}}},
        {2, {{2, 0, false}, {G_MAXINT, 0, false}}},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(grids); i++)
        g_assert_cmpint(tuner_points(&grids[i]), ==, 0);
}

static TableHost random_table(uint64_t seed)
{
    StatsRandom random = stats_random(seed, 0);
    int axes = 1 + (int)stats_random_below(&random, 3);
    TableHost table = table_host_new(axes, 1 + (int)stats_random_below(&random, axes == 1 ? 23 : 4), 0.03, seed);
    TunerPlan *plan = &table.plan;

    plan->strategy = stats_random_below(&random, 2) ? TUNER_RACE : TUNER_GRID;
    plan->cells = 1 + (int)stats_random_below(&random, 3);
    plan->with_master = stats_random_below(&random, 2);
    plan->grid.axes[0].unordered = stats_random_below(&random, 2);
    plan->budget = tuner_minimum_budget(plan) + (seed % 3 ? (int)stats_random_below(&random, 400) : 0);
    table_host_hill(&table, 0, 0.02);
    return table;
}

static void test_any_budget_is_kept(void)
{
    for (uint64_t seed = 0; seed < 300; seed++) {
        TableHost table = random_table(seed);
        g_autoptr(TunerResult) result = table_host_tune(&table, 1);

        g_assert_cmpint(table.trials, <=, table.plan.budget);
        g_assert_cmpint(result->hosts->search_trials + result->hosts->confirm_trials, ==, table.trials);
        g_assert_cmpint(result->hosts->blocks, >=, TUNER_MIN_BLOCKS);
        g_assert_cmpint(result->hosts->recommended, >=, 0);
        for (int point = 0; point < tuner_points(&result->grid); point++)
            g_assert_cmpint(result->hosts->points[point].trials, >=, table.plan.cells);
    }
}

static void test_budget_shrinks(void)
{
    TableHost table = table_host_new(3, 5, 0.02, 1);
    SimRun sim;

    table_host_start(&table, &sim);
    g_assert_cmpint(tuner_confirm_blocks(&sim.search), ==, TUNER_MAX_BLOCKS);
    g_assert_true(sim_round(&sim));
    sim.search.plan.budget = table.trials + 2 * TUNER_MIN_BLOCKS;
    sim.search.plan.confirm_blocks = TUNER_MIN_BLOCKS;
    g_assert_false(sim_round(&sim));
    sim.search.plan.budget = table.trials - 1;
    sim.search.plan.confirm_blocks = 0;
    g_assert_false(sim_round(&sim));
    g_assert_cmpint(tuner_confirm_blocks(&sim.search), ==, TUNER_MIN_BLOCKS);
    sim_clear(&sim);
}

static void test_short_trials_confirm_longer(void)
{
    TunerPlan plan = table_host_new(3, 3, 0.02, 1).plan;
    int least = tuner_minimum_budget(&plan);

    plan.budget = tuner_default_budget(&plan);
    TunerSplit usual = tuner_split(&plan);

    plan.short_trials = true;
    plan.budget = tuner_default_budget(&plan);
    g_assert_cmpint(tuner_split(&plan).search_trials, ==, usual.search_trials);
    g_assert_cmpint(tuner_split(&plan).confirm_blocks, >=, 3 * usual.confirm_blocks);
    g_assert_cmpint(tuner_minimum_budget(&plan), ==, least);
    plan.budget = 100000;
    g_assert_cmpint(tuner_split(&plan).confirm_blocks, ==, TUNER_MAX_SHORT_BLOCKS);
}

static void test_first_round_is_tied_by_the_default(void)
{
    TableHost table = table_host_new(3, 5, 0.02, 1);
    int seen[125] = {0};
    SimRun sim;

    table_host_start(&table, &sim);

    TunerRound round = tuner_next_round(&sim.search);

    g_assert_cmpint(round.n_groups, ==, 14);
    for (int group = 0; group < round.n_groups; group++)
        for (int i = 0; i < round.groups[group].n_points; i++)
            seen[round.groups[group].points[i]]++;
    for (int point = 0; point < 125; point++)
        g_assert_cmpint(seen[point], ==, point == 62 ? 14 : 1);
    tuner_round_clear(&round);
}

static void test_grid_measures_equally(void)
{
    TableHost table = table_host_new(2, 5, 0.01, 1);

    table.plan.strategy = TUNER_GRID;
    table_host_hill(&table, 3, 0.04);

    g_autoptr(TunerResult) result = table_host_tune(&table, 1);

    g_assert_cmpint(result->hosts->recommended, ==, 3);
    for (int point = 0; point < 25; point++)
        if (point != 3 && point != 12)
            g_assert_cmpint(result->hosts->points[point].trials, ==, 4);
}

static void test_race_spends_on_the_best(void)
{
    for (int top = 0; top < 125; top += 9) {
        TableHost table = table_host_new(3, 5, 0.02, (uint64_t)top);

        table_host_hill(&table, top, 0.03);

        g_autoptr(TunerResult) result = table_host_tune(&table, 1);
        int once = 0;

        g_assert_cmpint(result->hosts->recommended, ==, top);
        g_assert_cmpint(result->hosts->points[top].trials - result->hosts->blocks, >=, 20);
        for (int point = 0; point < 125; point++)
            once += result->hosts->points[point].trials == 1;
        g_assert_cmpint(once, >, 50);
    }
}

/* Smoothing must not erase a point that is unlike its neighbours. */
static void test_race_finds_a_needle(void)
{
    for (int needle = 0; needle < 125; needle += 9) {
        TableHost table = table_host_new(3, 5, 0.01, (uint64_t)needle);

        table_host_set(&table, needle, 0.08);

        g_autoptr(TunerResult) result = table_host_tune(&table, 1);

        g_assert_cmpint(result->hosts->recommended, ==, needle);
    }
}

static void test_race_finds_a_cliff_edge(void)
{
    double loss = 0;

    for (uint64_t seed = 0; seed < 100; seed++) {
        Surface cliff = surface_new(SURFACE_CLIFF, seed, SURFACE_STEADY);
        TableHost table = table_host_new(SURFACE_AXES, SURFACE_VALUES, 0.03, seed);

        table.plan.budget = 300;
        memcpy(table.height[0], cliff.truth, sizeof(cliff.truth));

        g_autoptr(TunerResult) result = table_host_tune(&table, 1);

        loss += surface_loss(&cliff, result->hosts->winner) / 100;
    }
    g_assert_cmpfloat(loss, <, 0.004);
}

/* The host loses half its speed during the search, so late trials of the best point lose to early ones of any. */
static void test_race_sees_through_drift(void)
{
    for (uint64_t seed = 0; seed < 10; seed++) {
        TableHost table = table_host_new(3, 5, 0.005, seed);

        table_host_hill(&table, 31, 0.02);
        table.trend = -0.002;

        g_autoptr(TunerResult) result = table_host_tune(&table, 1);

        g_assert_cmpint(result->hosts->recommended, ==, 31);
        g_assert_cmpfloat_with_epsilon(result->hosts->gain.over_default.change, expm1(0.06), 0.007);
    }
}

static void test_search_outlives_crashes(void)
{
    TableHost table = table_host_new(2, 5, 0.005, 1);

    table_host_hill(&table, 0, 0.03);
    table_host_set(&table, 0, NAN);
    table_host_set(&table, 5, NAN);

    g_autoptr(TunerResult) result = table_host_tune(&table, 1);

    g_assert_cmpint(result->hosts->recommended, ==, 1);
    g_assert_cmpint(result->hosts->points[0].standing, ==, TUNER_DROPPED);
    g_assert_cmpint(result->hosts->points[5].standing, ==, TUNER_DROPPED);
    g_assert_true(isnan(result->hosts->points[0].change));
}

static void test_dropped_points_are_not_dealt(void)
{
    TableHost table = table_host_new(2, 5, 0.01, 1);
    SimRun sim;

    table_host_hill(&table, 0, 0.03);
    table_host_start(&table, &sim);
    g_assert_true(sim_round(&sim));
    sim.dropped[0] = TUNER_DROPPED_IN_SEARCH;

    TunerRound round = tuner_next_round(&sim.search);

    g_assert_cmpint(round.n_groups, >, 0);
    for (int group = 0; group < round.n_groups; group++)
        for (int i = 0; i < round.groups[group].n_points; i++)
            g_assert_cmpint(round.groups[group].points[i], !=, 0);
    tuner_round_clear(&round);
    sim_clear(&sim);
}

static void test_nothing_builds(void)
{
    TableHost table = table_host_new(2, 3, 0.01, 1);
    SimRun sim;

    table_host_start(&table, &sim);
    for (int point = 0; point < 9; point++)
        sim.dropped[point] = TUNER_DROPPED_IN_SEARCH;

    g_autoptr(TunerResult) result = sim_run(&sim, 1);

    g_assert_cmpint(table.trials, ==, 0);
    g_assert_cmpint(result->hosts->outcome, ==, TUNER_DEFAULT_DROPPED);
    g_assert_cmpint(result->hosts->winner, ==, TUNER_NO_POINT);
    g_assert_cmpint(result->portable.point, ==, TUNER_NO_POINT);
}

/* The same search, as a store might give it back. The caller frees its trials. */
static TunerSearch reload(const TunerSearch *search, StatsRandom *random)
{
    TunerSearch copy = *search;
    TunerTrial *trials = g_new(TunerTrial, search->n_trials);

    for (size_t i = 0; i < search->n_trials; i++) {
        size_t place = stats_random_below(random, i + 1);

        if (place < i)
            trials[i] = trials[place];
        trials[place] = search->trials[i];
    }
    copy.trials = trials;
    return copy;
}

static void assert_same_round(const TunerSearch *one, const TunerSearch *other)
{
    TunerRound a = tuner_next_round(one), b = tuner_next_round(other);

    g_assert_cmpint(a.n_groups, ==, b.n_groups);
    for (int group = 0; group < a.n_groups; group++)
        g_assert_cmpint(memcmp(&a.groups[group], &b.groups[group], sizeof(TunerGroup)), ==, 0);
    tuner_round_clear(&a);
    tuner_round_clear(&b);
}

static void test_resume_repeats_decisions(void)
{
    for (uint64_t seed = 0; seed < 30; seed++) {
        TableHost table = random_table(seed);
        StatsRandom random = stats_random(seed, 1);
        SimRun sim;

        table_host_start(&table, &sim);
        while (sim_round(&sim)) {
            TunerSearch stored = reload(&sim.search, &random);

            assert_same_round(&sim.search, &stored);
            g_free((void *)stored.trials);
        }
        sim_confirm(&sim, 1);

        TunerSearch stored = reload(&sim.search, &random);
        g_autoptr(TunerResult) a = tuner_conclude(&sim.search, 1);
        g_autoptr(TunerResult) b = tuner_conclude(&stored, 1);

        g_assert_cmpint(a->hosts->winner, ==, b->hosts->winner);
        g_assert_cmpfloat(a->hosts->gain.over_default.low, ==, b->hosts->gain.over_default.low);
        g_assert_cmpfloat(a->hosts->points[0].change, ==, b->hosts->points[0].change);
        g_free((void *)stored.trials);
        sim_clear(&sim);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/search/point-ids", test_point_ids);
    g_test_add_func("/search/bad-grids", test_bad_grids);
    g_test_add_func("/search/any-budget-is-kept", test_any_budget_is_kept);
    g_test_add_func("/search/budget-shrinks", test_budget_shrinks);
    g_test_add_func("/search/short-trials-confirm-longer", test_short_trials_confirm_longer);
    g_test_add_func("/search/first-round-is-tied-by-the-default", test_first_round_is_tied_by_the_default);
    g_test_add_func("/search/grid-measures-equally", test_grid_measures_equally);
    g_test_add_func("/search/race-spends-on-the-best", test_race_spends_on_the_best);
    g_test_add_func("/search/race-finds-a-needle", test_race_finds_a_needle);
    g_test_add_func("/search/race-finds-a-cliff-edge", test_race_finds_a_cliff_edge);
    g_test_add_func("/search/race-sees-through-drift", test_race_sees_through_drift);
    g_test_add_func("/search/search-outlives-crashes", test_search_outlives_crashes);
    g_test_add_func("/search/dropped-points-are-not-dealt", test_dropped_points_are_not_dealt);
    g_test_add_func("/search/nothing-builds", test_nothing_builds);
    g_test_add_func("/search/resume-repeats-decisions", test_resume_repeats_decisions);
    return g_test_run();
}
