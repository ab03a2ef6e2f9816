/* The best set, each constant's effect, and the table for two constants. */
#include <glib.h>
#include <math.h>

#include "tuner/benchmark/table_host.h"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(TunerResult, tuner_result_free)

static int count_standing(const TunerResult *result, TunerStanding standing)
{
    int count = 0;

    for (int point = 0; point < tuner_points(&result->grid); point++)
        count += result->hosts->points[point].standing == standing;
    return count;
}

/* The first constant is good from its fourth value on, and the second changes nothing. */
static TableHost shelf(double noise)
{
    TableHost table = table_host_new(2, 5, noise, 1);

    for (int point = 15; point < 25; point++)
        table_host_set(&table, point, 0.1);
    return table;
}

static void test_best_set_is_the_shelf(void)
{
    for (TunerStrategy strategy = TUNER_RACE; strategy <= TUNER_GRID; strategy++) {
        TableHost table = shelf(0.002);

        table.plan.strategy = strategy;

        g_autoptr(TunerResult) result = table_host_tune(&table, 1);

        for (int point = 0; point < 25; point++) {
            const TunerPointResult *own = &result->hosts->points[point];

            g_assert_cmpint(own->standing, ==,
                            point >= 15       ? TUNER_WITHIN_MARGIN
                            : own->trials > 1 ? TUNER_WORSE
                                              : TUNER_NOT_MEASURED_ENOUGH);
        }
        g_assert_true(strategy == TUNER_RACE || count_standing(result, TUNER_WORSE) == 15);
    }
}

static void test_a_cut_proves_nothing(void)
{
    int wrong = 0;

    for (uint64_t seed = 0; seed < 100; seed++) {
        TableHost table = table_host_new(3, 4, 0.05, seed);
        g_autoptr(TunerResult) result = table_host_tune(&table, 1);

        g_assert_cmpint(count_standing(result, TUNER_NOT_MEASURED_ENOUGH), >=, 55);
        wrong += count_standing(result, TUNER_WORSE) > 0 || result->hosts->effects[0].matters;
        g_assert_cmpint(result->hosts->effects[0].flat_first, ==, result->hosts->effects[0].flat_last);
    }
    g_assert_cmpint(wrong, <=, 8);
}

static void test_one_stall_condemns_no_point(void)
{
    TableHost table = table_host_new(3, 5, 0.01, 1);
    SimRun sim;

    table_host_start(&table, &sim);
    g_assert_true(sim_round(&sim));
    for (size_t i = 0; i < sim.search.n_trials; i++)
        if (sim.trials[i].point == 7)
            sim.trials[i].value *= 0.75;
    sim_search(&sim);
    /* This one is among repeats, which shows that the host stalls. */
    sim.trials[sim.search.n_trials - 1].value *= 0.75;
    sim_confirm(&sim, 1);

    g_autoptr(TunerResult) result = sim_conclude(&sim, 1);

    g_assert_cmpint(result->hosts->points[7].trials, ==, 1);
    g_assert_cmpint(result->hosts->points[7].standing, ==, TUNER_NOT_MEASURED_ENOUGH);
    sim_clear(&sim);
}

static void test_effects(void)
{
    TableHost table = shelf(0.003);
    g_autoptr(TunerResult) result = table_host_tune(&table, 1);
    const TunerEffect *first = &result->hosts->effects[0], *second = &result->hosts->effects[1];

    g_assert_true(first->matters);
    g_assert_cmpint(first->base_value, ==, 2);
    g_assert_cmpint(first->flat_first, ==, 0);
    g_assert_cmpint(first->flat_last, ==, 2);
    for (int value = 0; value < 5; value++) {
        double truth = value < 3 ? 0 : expm1(0.1);

        g_assert_cmpfloat(first->changes[value].low, <=, truth);
        g_assert_cmpfloat(first->changes[value].high, >=, truth);
        g_assert_cmpfloat(first->changes[value].high - first->changes[value].low, <, 0.02);
    }
    g_assert_false(second->matters);
    g_assert_cmpint(second->flat_last - second->flat_first, ==, 4);
}

static void test_words_have_no_between(void)
{
    TableHost table = shelf(0.003);

    table.plan.grid.axes[0].unordered = table.plan.grid.axes[1].unordered = true;

    g_autoptr(TunerResult) result = table_host_tune(&table, 1);

    g_assert_cmpint(result->hosts->effects[0].flat_last, ==, result->hosts->effects[0].flat_first);
    g_assert_cmpint(result->hosts->effects[1].flat_last, ==, 4);
}

/* The second constant's first value lacks the good points, so a plain mean would call it bad. */
static void test_dropped_points_tilt_no_effect(void)
{
    TableHost table = shelf(0.003);

    table_host_set(&table, 15, NAN);
    table_host_set(&table, 20, NAN);

    g_autoptr(TunerResult) result = table_host_tune(&table, 1);

    g_assert_false(result->hosts->effects[1].matters);
    g_assert_cmpfloat_with_epsilon(result->hosts->effects[1].changes[0].change, 0, 0.008);
}

static void test_opposite_effects_are_not_flat(void)
{
    TableHost table = table_host_new(2, 2, 0.003, 1);

    table_host_set(&table, 1, 0.1);
    table_host_set(&table, 2, 0.1);

    g_autoptr(TunerResult) result = table_host_tune(&table, 1);
    const TunerEffect *effect = &result->hosts->effects[0];

    g_assert_cmpfloat_with_epsilon(effect->changes[0].change, 0, 0.005);
    g_assert_cmpint(effect->flat_first, ==, effect->flat_last);
}

static void test_groups_are_no_larger_than_the_plan_allows(void)
{
    TableHost table = table_host_new(3, 3, 0.01, 1);

    table.plan.max_group = 4;
    table.plan.budget = tuner_minimum_budget(&table.plan);
    TunerRound round = tuner_next_round(&(TunerSearch){.plan = table.plan});

    g_assert_cmpint(round.n_groups, ==, 9);
    for (int i = 0; i < round.n_groups; i++)
        g_assert_cmpint(round.groups[i].n_points, <=, 4);
    tuner_round_clear(&round);
}

static void test_pair_table(void)
{
    TableHost table = table_host_new(3, 3, 0.002, 1);

    table_host_hill(&table, 2, 0.03);
    for (int point = 18; point < 27; point += 3)
        table_host_set(&table, point, NAN);

    g_autoptr(TunerResult) result = table_host_tune(&table, 1);

    g_assert_cmpfloat_with_epsilon(tuner_pair_change(result, 0, 0, 0, 2, 2), expm1(0.06), 0.005);
    g_assert_cmpfloat_with_epsilon(tuner_pair_change(result, 0, 0, 2, 2, 1), expm1(-0.03), 0.005);
    g_assert_cmpfloat(tuner_pair_change(result, 0, 0, 1, 1, 1), ==, 0);
    g_assert_true(isnan(tuner_pair_change(result, 0, 0, 2, 2, 0)));
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/result/best-set-is-the-shelf", test_best_set_is_the_shelf);
    g_test_add_func("/result/a-cut-proves-nothing", test_a_cut_proves_nothing);
    g_test_add_func("/result/one-stall-condemns-no-point", test_one_stall_condemns_no_point);
    g_test_add_func("/result/effects", test_effects);
    g_test_add_func("/result/words-have-no-between", test_words_have_no_between);
    g_test_add_func("/result/dropped-points-tilt-no-effect", test_dropped_points_tilt_no_effect);
    g_test_add_func("/result/opposite-effects-are-not-flat", test_opposite_effects_are_not_flat);
    g_test_add_func("/result/pair-table", test_pair_table);
    g_test_add_func("/result/groups_are_no_larger_than_the_plan_allows",
                    test_groups_are_no_larger_than_the_plan_allows);
    return g_test_run();
}
