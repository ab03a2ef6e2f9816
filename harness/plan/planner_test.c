#include "harness/plan/planner.h"

#include <string.h>

#include "harness/analysis/analysis.h"
#include "harness/analysis/fixture.h"
#include "harness/analysis/tuning.h"
#include "harness/model/method.h"
#include "harness/plan/benchmark/host.h"
#include "harness/plan/extend.h"

#define FOUR_CELLS "variants: {a: {}, b: {}}\nclients: [1, 2, 3, 4]\n"

static void play(Experiment *experiment, const double *ratios, double noise, guint64 seed)
{
    host_play(experiment, &(HostKind){.noise = noise, .drift = noise / 4}, ratios, seed);
}

static int blocks_in(const Experiment *experiment, int cell)
{
    int count = 0;

    EACH (Block, block, experiment->blocks)
        count += block->cell == cell;
    return count;
}

static char *order_of(int seed)
{
    g_autoptr(Experiment) experiment = fixture_experiment(FOUR_CELLS "blocks: 50");
    GString *order = g_string_new(NULL);
    int baseline_first = 0;

    experiment->matrix->seed = seed;
    play(experiment, (double[]){1, 1, 1, 1}, 0.01, 1);
    EACH (Block, block, experiment->blocks) {
        g_assert_cmpint(block->cell, ==, block->index % 4);
        g_assert_cmpint(block->variants[0] + block->variants[1], ==, 1);
        g_string_append_printf(order, "%d", block->variants[0]);
        baseline_first += block->variants[0] == 0;
    }
    g_assert_cmpuint(order->len, ==, 200);
    g_assert_cmpint(abs(baseline_first - 100), <, 25);
    return g_string_free(order, FALSE);
}

static void test_blocks_go_round_the_cells_in_seeded_order(void)
{
    g_autofree char *first = order_of(1), *again = order_of(1), *other = order_of(2);

    g_assert_cmpstr(first, ==, again);
    g_assert_cmpstr(first, !=, other);
}

static void test_only_unclear_cells_get_more_blocks(void)
{
    g_autoptr(Experiment) experiment = fixture_experiment(FOUR_CELLS "blocks: {max: 20}\nmargin: 0.01%");

    play(experiment, (double[]){2, 1, 0.5, 1}, 0.01, 1);
    for (int cell = 0; cell < 4; cell++)
        g_assert_cmpint(blocks_in(experiment, cell), ==, cell % 2 ? 20 : 4);
}

static void test_precision_keeps_a_clear_cell_going(void)
{
    g_autoptr(Experiment) experiment = fixture_experiment(FOUR_CELLS "blocks: {max: 9, precision: 0.1%}");

    play(experiment, (double[]){2, 2, 2, 2}, 0.01, 1);
    g_assert_cmpint(list_length(experiment->blocks), ==, 36);
}

static void test_a_budget_ends_the_looks(void)
{
    const char *const budgets[] = {"43", "21m30s"};

    for (int i = 0; i < 2; i++) {
        g_autofree char *yaml =
            g_strdup_printf(FOUR_CELLS "turns: off\nmargin: 0.01%%\nblocks: {max: 40, budget: %s}", budgets[i]);
        g_autoptr(Experiment) experiment = fixture_experiment(yaml);

        play(experiment, (double[]){1, 1, 1, 1}, 0.01, 1);
        g_assert_cmpint(list_length(experiment->trials), ==, 40);
        g_assert_true(planner_check_budget(experiment, 4, NULL));
        g_assert_false(planner_check_budget(experiment, 7, NULL));
    }
}

static void test_stopping_early_keeps_the_error_rate(void)
{
    int wrong = 0;

    for (guint64 seed = 0; seed < 300; seed++) {
        g_autoptr(Experiment) experiment = fixture_experiment(FOUR_CELLS "blocks: {max: 20}");

        experiment->matrix->seed = (int)seed;
        play(experiment, (double[]){1, 1, 1, 1}, 0.03, seed);
        const Overview *overview = list_at(analysis_new(experiment->arena, experiment, METRIC_TPS)->overviews, 0);

        wrong += overview->verdicts[STATS_FASTER] || overview->verdicts[STATS_SLOWER];
    }
    g_assert_cmpint(wrong, <=, 22);
}

static void test_positions_are_balanced_after_every_block(void)
{
    g_autoptr(Experiment) experiment =
        fixture_experiment("variants: {a: {}, b: {}, c: {}}\nclients: [1, 2]\nblocks: {max: 20}\nmargin: 0.01%");
    int counts[2][3][3] = {{{0}}};

    play(experiment, (double[]){1, 1}, 0.01, 1);
    g_assert_cmpint(list_length(experiment->blocks), ==, 40);
    EACH (Block, block, experiment->blocks) {
        for (int i = 0; i < 3; i++)
            g_assert_cmpint(counts[block->cell][block->variants[i]][i]++, ==, (block->number - 1) / 3);
    }
}

/* One build against itself. The first trial of a block loses 2%, and each later one `step` less than the one before. */
static bool is_false_table(const char *yaml, int seed, double step)
{
    g_autoptr(Experiment) experiment = fixture_experiment(yaml);
    StatsRandom random = stats_random((uint64_t)seed, 1);
    bool wrong = false;

    experiment->matrix->seed = seed;
    while (planner_extend(experiment, list_at(experiment->matrix->hosts, 0)) == PLANNER_ADDED) {
        EACH (Block, block, experiment->blocks) {
            for (int i = 0; !block->done && i < block->size; i++) {
                Trial trial = trial_empty();

                trial.block = block->index;
                trial.variant = block->variants[i];
                trial.values[METRIC_TPS] = 1 - MAX(0.02 - step * i, 0) + 0.002 * stats_random_normal(&random);
                experiment_add_trial(experiment, &trial);
            }
            block->done = true;
        }
    }
    EACH (Overview, overview, analysis_new(experiment->arena, experiment, METRIC_TPS)->overviews)
        wrong |= overview->verdicts[STATS_FASTER] || overview->verdicts[STATS_SLOWER];
    return wrong;
}

static void test_a_cost_of_going_first_gives_no_false_tables(void)
{
    static const char *const matrices[] = {
        "variants: {a: {}, b: {}}\nclients: [1, 2, 3, 4, 5, 6, 7, 8]\nblocks: {max: 20}",
        FOUR_CELLS "blocks: 3",
        FOUR_CELLS "blocks: 5",
        "variants: {a: {}, b: {}, c: {}}\nclients: [1, 2]\nblocks: {max: 9}",
        "variants: {a: {}, b: {}, c: {}, d: {}}\nclients: [1, 2]\nblocks: 6",
        "variants: {a: {}, b: {}, c: {}, d: {}, e: {}}\nclients: [1, 2]\nblocks: 4",
    };

    for (size_t i = 0; i < 2 * G_N_ELEMENTS(matrices); i++) {
        int wrong = 0;

        for (int seed = 0; seed < 100; seed++)
            wrong += is_false_table(matrices[i / 2], seed, i % 2 ? 0.005 : 0.02);
        g_test_message("matrix %zu, %s: %d false tables in 100", i / 2, i % 2 ? "trend" : "first only", wrong);
        g_assert_cmpint(wrong, <=, 5);
    }
}

#define ONE_CELL "variants: {a: {}, b: {}}\nclients: [1]\n"

static const Comparison *only_row(Experiment *experiment)
{
    return list_at(analysis_new(experiment->arena, experiment, METRIC_TPS)->comparisons, 0);
}

static double width_of(const Comparison *row)
{
    return (row->interval.high - row->interval.low) / 2;
}

static void test_a_verdict_alone_is_no_reason_to_stop(void)
{
    g_autoptr(Experiment) now = fixture_experiment(ONE_CELL "blocks: {max: 200}");
    g_autoptr(Experiment) loose = fixture_experiment(ONE_CELL "blocks: {max: 200, precision: 100%}");

    play(now, (double[]){0.9}, 0.03, 1);
    play(loose, (double[]){0.9}, 0.03, 1);
    g_assert_cmpint(only_row(now)->n, <=, 14);
    g_assert_cmpfloat(width_of(only_row(now)), <=, -only_row(now)->interval.change / 2);
    g_assert_cmpint(only_row(loose)->verdict, ==, STATS_SLOWER);
    g_assert_cmpint(only_row(loose)->n, <, only_row(now)->n);
}

static void test_after_many_blocks_a_verdict_is_enough(void)
{
    g_autoptr(Experiment) now = fixture_experiment(ONE_CELL "blocks: {max: 200}");
    g_autoptr(Experiment) loose = fixture_experiment(ONE_CELL "blocks: {max: 200, precision: 100%}");

    play(now, (double[]){0.97}, 0.04, 1);
    play(loose, (double[]){0.97}, 0.04, 1);
    g_assert_cmpint(only_row(now)->verdict, ==, STATS_SLOWER);
    g_assert_cmpint(only_row(now)->n, ==, MAX(only_row(loose)->n, 28));
    g_assert_cmpfloat(width_of(only_row(now)), >, -only_row(now)->interval.change / 2);
}

static void test_long_trials_get_fewer_blocks(void)
{
    g_autoptr(Experiment) experiment = fixture_experiment("variants: {a: {}, b: {}}\nclients: [1, 2]\nmargin: 0.01%");

    experiment_set_method(experiment, list_at(experiment->cells, 0), &(Method){METHOD_TURNS, 0.02, .duration = 1});
    experiment_set_method(experiment, list_at(experiment->cells, 1), &(Method){METHOD_SEQUENCE, .duration = 20});
    play(experiment, (double[]){1, 1}, 0.01, 1);
    g_assert_cmpint(blocks_in(experiment, 0), ==, 60);
    g_assert_cmpint(blocks_in(experiment, 1), ==, 20);
}

static void test_only_rows_that_need_it_are_extended(void)
{
    g_autoptr(Experiment) experiment = fixture_experiment(FOUR_CELLS "blocks: {max: 6}\nprofile: true");

    play(experiment, (double[]){2, 1, 2, 1}, 0.02, 1);
    g_assert_cmpint(extend_cells(experiment, &(ExtendRequest){.budget.trials = 5}, NULL), ==, -1);
    g_assert_cmpint(extend_cells(experiment, &(ExtendRequest){0}, NULL), ==, 2);
    play(experiment, (double[]){2, 1, 2, 1}, 0.02, 2);
    const GPtrArray *rows = analysis_new(experiment->arena, experiment, METRIC_TPS)->comparisons;

    for (int cell = 0; cell < 4; cell++) {
        g_assert_cmpint(((Comparison *)list_at(rows, cell))->n, ==, cell % 2 ? 21 : 4);
        g_assert_cmpint(blocks_in(experiment, cell), ==, 1 + (cell % 2 ? 21 : 4));
    }
}

static void test_a_plan_without_spare_looks_starts_afresh(void)
{
    g_autoptr(Experiment) experiment = fixture_experiment(ONE_CELL "blocks: 6");

    play(experiment, (double[]){1.5}, 0.01, 1);
    g_assert_cmpint(extend_cells(experiment, &(ExtendRequest){.precision = 0.001, .budget.trials = 20}, NULL), ==, 1);
    g_assert_cmpint(only_row(experiment)->n, ==, 6);
    play(experiment, (double[]){1.1}, 0.01, 2);
    g_assert_cmpint(only_row(experiment)->n, ==, 9);
    g_assert_cmpfloat_with_epsilon(only_row(experiment)->interval.change, 0.1, 0.02);
}

/* Someone who does not like the table extends it again and again, and posts the first verdict. */
static void test_extending_keeps_the_error_rate(void)
{
    int wrong = 0;

    for (guint64 seed = 0; seed < 300; seed++) {
        g_autoptr(Experiment) experiment = fixture_experiment(ONE_CELL "blocks: {max: 6}\nmargin: 0.01%");
        bool found = false;

        for (guint64 round = 0; round < 3 && !found; round++) {
            play(experiment, (double[]){1}, 0.001, 1000 * round + seed);
            found = only_row(experiment)->verdict == STATS_FASTER || only_row(experiment)->verdict == STATS_SLOWER;
            extend_cells(experiment, &(ExtendRequest){0}, NULL);
        }
        g_assert_true(found || blocks_in(experiment, 0) > 40);
        wrong += found;
    }
    g_assert_cmpint(wrong, <=, 22);
}

static void test_profiles_come_last_and_once(void)
{
    g_autoptr(Experiment) experiment = fixture_experiment(FOUR_CELLS "blocks: 2\nprofile: true");

    play(experiment, (double[]){1, 1, 1, 1}, 0.01, 1);
    g_assert_cmpint(list_length(experiment->blocks), ==, 12);
    EACH (Block, block, experiment->blocks)
        g_assert_cmpint(block->purpose, ==, block->index < 8 ? BLOCK_MEASURE : BLOCK_PROFILE);
}

static void test_a_search_counts_on_short_trials_only_in_turns(void)
{
    g_autoptr(Experiment) experiment = fixture_experiment(ONE_CELL);
    g_autoptr(Experiment) without = fixture_experiment(ONE_CELL "turns: off");
    const Cell *cell = list_at(experiment->cells, 0);

    g_assert_false(tuning_plan(without, NULL, 1).short_trials);
    experiment_set_method(experiment, cell, &(Method){METHOD_TURNS, .turn = 0.02, .warmup = 1, .duration = 1});
    g_assert_true(tuning_plan(experiment, cell->host, 1).short_trials);
    experiment_set_method(experiment, cell, &(Method){METHOD_SEQUENCE, .warmup = 5, .duration = 20});
    g_assert_false(tuning_plan(experiment, cell->host, 1).short_trials);
    g_assert_true(tuning_plan(experiment, NULL, 1).short_trials);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/planner/blocks_go_round_the_cells_in_seeded_order",
                    test_blocks_go_round_the_cells_in_seeded_order);
    g_test_add_func("/planner/only_unclear_cells_get_more_blocks", test_only_unclear_cells_get_more_blocks);
    g_test_add_func("/planner/precision_keeps_a_clear_cell_going", test_precision_keeps_a_clear_cell_going);
    g_test_add_func("/planner/a_budget_ends_the_looks", test_a_budget_ends_the_looks);
    g_test_add_func("/planner/stopping_early_keeps_the_error_rate", test_stopping_early_keeps_the_error_rate);
    g_test_add_func("/planner/positions_are_balanced_after_every_block", test_positions_are_balanced_after_every_block);
    g_test_add_func("/planner/a_cost_of_going_first_gives_no_false_tables",
                    test_a_cost_of_going_first_gives_no_false_tables);
    g_test_add_func("/planner/a_verdict_alone_is_no_reason_to_stop", test_a_verdict_alone_is_no_reason_to_stop);
    g_test_add_func("/planner/after_many_blocks_a_verdict_is_enough", test_after_many_blocks_a_verdict_is_enough);
    g_test_add_func("/planner/long_trials_get_fewer_blocks", test_long_trials_get_fewer_blocks);
    g_test_add_func("/planner/only_rows_that_need_it_are_extended", test_only_rows_that_need_it_are_extended);
    g_test_add_func("/planner/a_plan_without_spare_looks_starts_afresh", test_a_plan_without_spare_looks_starts_afresh);
    g_test_add_func("/planner/extending_keeps_the_error_rate", test_extending_keeps_the_error_rate);
    g_test_add_func("/planner/profiles_come_last_and_once", test_profiles_come_last_and_once);
    g_test_add_func("/planner/a_search_counts_on_short_trials_only_in_turns",
                    test_a_search_counts_on_short_trials_only_in_turns);
    return g_test_run();
}
