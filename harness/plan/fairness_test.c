#include "harness/load/fairness.h"

#include <string.h>

#include "harness/analysis/fixture.h"

#define THREE "variants: {a: {}, b: {}, c: {}}\n"

static const Method turns = {
    .kind = METHOD_TURNS, .turn = 0.02, .warmup = 0.25, .duration = 1, .colocated = true, .spare_wal_mb = 10};

/* Each block gives the middle variant one of these values, and the others `usual`. Returns the method after the last.
 */
static Method revised(const char *yaml, const char *probe, double usual, const double *values, int blocks)
{
    g_autoptr(Experiment) experiment = fixture_experiment(yaml);
    const Cell *cell = list_at(experiment->cells, 0);

    for (int block = 0; block < blocks; block++) {
        int first = fixture_block(experiment, 0, (double[]){100, 100, 100});

        for (int i = 0; i < 3; i++) {
            Trial *trial = list_at(experiment->trials, first + i);

            fixture_probe(trial, probe, trial->variant == 1 ? values[block] : usual);
        }
    }
    Unfairness found =
        fairness_check(experiment->arena, experiment, cell, list_at(experiment->blocks, blocks - 1), &turns);
    Method method = found.why ? fairness_revise(experiment, cell, &turns, found) : turns;

    method.why_not = g_intern_string(method.why_not);
    return method;
}

static void test_work_by_the_clock_ends_the_turns(void)
{
    const struct {
        const char *probe;
        double usual, values[4];
        int blocks;
        const char *why;
    } cases[] = {
        {"background_share", 0.01, {0.3}, 1, "b does more work in background"},
        {"background_share", 0.01, {0.05}, 1, NULL},
        {"background_share", 0.01, {0.05, 0.05, 0.05}, 3, "b does more work in background"},
        {"background_share", 0.3, {0.31, 0.29, 0.31, 0.31}, 4, NULL},
        {"background_share", 0.3, {0}, 1, "a does more work in background"},
        {"overrun_share", 0, {0, 0.5, 0, 0.5}, 4, NULL},
        {"overrun_share", 0, {0.1, 0, 0.1, 0.1}, 4, "b stalls"},
        {"longest_sleep", 0, {0.015}, 1, NULL},
        {"longest_sleep", 0, {0, 0, 0.05}, 3, "b sleeps"},
        {"blind", 1, {1}, 1, "does not show"},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        Method method = revised(THREE, cases[i].probe, cases[i].usual, cases[i].values, cases[i].blocks);

        g_assert_cmpint(method.kind, ==, cases[i].why ? METHOD_SEQUENCE : METHOD_TURNS);
        g_assert_true(!cases[i].why || (strstr(method.why_not, cases[i].why) && method.duration == 4));
    }
}

static void test_a_trial_holds_many_stalls_unless_its_length_is_given(void)
{
    Method method = revised(THREE, "longest_sleep", 0, (double[]){0.2}, 1);

    g_assert_true(method.warmup == 1 && method.duration == 8 && method.spare_wal_mb == 40 && !method.colocated);
    g_assert_cmpfloat(revised(THREE, "longest_sleep", 0, (double[]){5}, 1).duration, ==, 20);
    g_assert_cmpfloat(revised(THREE "duration: 1", "longest_sleep", 0, (double[]){0.2}, 1).duration, ==, 1);
}

static void test_sleeps_of_some_sessions_make_the_turns_longer(void)
{
    Method method = revised(THREE, "excused_share", 0, (double[]){0.049}, 1);

    g_assert_true(method.kind == METHOD_TURNS && method.turn == 0.1 && method.duration == 2.5 && method.warmup == 0.5);
    g_assert_cmpfloat(revised(THREE, "excused_share", 0, (double[]){0.015}, 1).turn, ==, 0.02);
    g_assert_cmpint(revised(THREE "duration: 1", "excused_share", 0, (double[]){0.3}, 1).kind, ==, METHOD_SEQUENCE);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/fairness/work_by_the_clock_ends_the_turns", test_work_by_the_clock_ends_the_turns);
    g_test_add_func("/fairness/a_trial_holds_many_stalls_unless_its_length_is_given",
                    test_a_trial_holds_many_stalls_unless_its_length_is_given);
    g_test_add_func("/fairness/sleeps_of_some_sessions_make_the_turns_longer",
                    test_sleeps_of_some_sessions_make_the_turns_longer);
    return g_test_run();
}
