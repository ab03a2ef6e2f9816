/* One point for several hosts, and whether a point for each class would be worth it. */
#include <glib.h>
#include <math.h>

#include "tuner/benchmark/table_host.h"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(TunerResult, tuner_result_free)

/* Each host loves a point that the other hates, and both like point 1. The default is 2. */
static void rivals(TableHost *hosts, double compromise)
{
    for (int i = 0; i < 2; i++) {
        hosts[i] = table_host_new(1, 5, 0.002, (uint64_t)i);
        table_host_set(&hosts[i], 0, i == 0 ? 0.2 : -0.1);
        table_host_set(&hosts[i], 4, i == 0 ? -0.1 : 0.21);
        table_host_set(&hosts[i], 1, compromise);
    }
}

static void test_least_worst_loss(void)
{
    TableHost hosts[2];

    rivals(hosts, 0.15);

    g_autoptr(TunerResult) result = table_host_tune(hosts, 2);

    g_assert_cmpint(result->n_classes, ==, 2);
    g_assert_cmpint(result->classes[0].choice.point, ==, 0);
    g_assert_cmpint(result->classes[1].choice.point, ==, 4);
    g_assert_cmpint(result->portable.point, ==, 1);
    g_assert_cmpint(result->portable.worst_host, ==, 1);
    g_assert_cmpfloat(result->portable.loss.low, <, -expm1(-0.06));
    g_assert_cmpfloat(result->portable.loss.high, >, -expm1(-0.06));
    g_assert_cmpfloat(result->portable.loss.high - result->portable.loss.low, <, 0.01);
    g_assert_true(result->portable.fresh);
    g_assert_cmpint(result->portable.guard, ==, TUNER_GUARD_HELD);
    g_assert_cmpint(result->per_class, ==, TUNER_WORTH_YES);
    g_assert_cmpfloat_with_epsilon(result->hosts[0].level, 0.975, 1e-12);
    g_assert_cmpint(hosts[0].trials, <=, hosts[0].plan.budget);
}

static void test_small_loss_is_not_worth_it(void)
{
    TableHost hosts[2];

    rivals(hosts, 0.195);

    g_autoptr(TunerResult) result = table_host_tune(hosts, 2);

    g_assert_cmpint(result->portable.point, ==, 1);
    g_assert_cmpint(result->per_class, ==, TUNER_WORTH_NO);
}

static void test_a_fast_host_has_no_more_say(void)
{
    TableHost hosts[2];

    rivals(hosts, 0.15);
    for (int point = 0; point < 5; point++)
        hosts[0].height[0][point] += log(100);

    g_autoptr(TunerResult) result = table_host_tune(hosts, 2);

    g_assert_cmpint(result->portable.point, ==, 1);
}

static void test_crash_on_one_host_rules_out(void)
{
    TableHost hosts[2];

    rivals(hosts, 0.15);
    table_host_set(&hosts[1], 1, NAN);
    table_host_set(&hosts[0], 3, -0.1);

    g_autoptr(TunerResult) result = table_host_tune(hosts, 2);

    g_assert_cmpint(result->portable.point, ==, 2);
}

static void test_slowing_one_host_rules_out(void)
{
    TableHost hosts[] = {table_host_new(1, 2, 0.002, 1), table_host_new(1, 2, 0.002, 2)};

    table_host_set(&hosts[0], 0, 0.3);
    table_host_set(&hosts[1], 0, -0.05);

    g_autoptr(TunerResult) result = table_host_tune(hosts, 2);

    g_assert_cmpint(result->portable.point, ==, 1);
    g_assert_cmpint(result->per_class, ==, TUNER_WORTH_YES);
}

/* Runs each host as an experiment of its own. */
static TunerResult *tune_apart(TableHost *hosts, int second_class, bool second_finished)
{
    SimRun sims[2];

    for (int i = 0; i < 2; i++) {
        table_host_start(&hosts[i], &sims[i]);
        sim_search(&sims[i]);
        sim_confirm(&sims[i], 1);
    }
    sims[1].search.class_id = second_class;
    sims[1].search.finished = second_finished;

    TunerResult *result = sim_conclude(sims, 2);

    sim_clear(&sims[0]);
    sim_clear(&sims[1]);
    return result;
}

static void test_separate_experiments_are_not_fresh(void)
{
    TableHost hosts[2];

    rivals(hosts, 0.15);

    g_autoptr(TunerResult) result = tune_apart(hosts, 1, true);

    g_assert_cmpint(result->portable.point, ==, 1);
    g_assert_false(result->portable.fresh);
    g_assert_cmpint(result->portable.guard, ==, TUNER_GUARD_NOT_SHOWN);
    g_assert_cmpfloat_with_epsilon(result->portable.loss.change, -expm1(-0.06), 0.005);
}

static void test_one_class_says_nothing_of_others(void)
{
    TableHost hosts[2];

    rivals(hosts, 0.15);

    g_autoptr(TunerResult) result = tune_apart(hosts, 0, true);

    g_assert_cmpint(result->n_classes, ==, 1);
    g_assert_cmpint(result->classes->n_hosts, ==, 2);
    g_assert_cmpint(result->classes->choice.point, ==, 1);
    g_assert_cmpint(result->per_class, ==, TUNER_WORTH_UNCLEAR);
}

static void test_unfinished_host_gives_no_portable_point(void)
{
    TableHost hosts[2];

    rivals(hosts, 0.15);

    g_autoptr(TunerResult) result = tune_apart(hosts, 1, false);

    g_assert_cmpint(result->classes[0].choice.point, ==, 0);
    g_assert_cmpint(result->portable.point, ==, TUNER_NO_POINT);
    g_assert_cmpint(result->per_class, ==, TUNER_WORTH_UNCLEAR);
}

/* The hosts' best points truly differ by 5%, but the noise is far larger. */
static void test_noise_is_not_agreement(void)
{
    int denied = 0;

    for (uint64_t seed = 0; seed < 200; seed++) {
        TableHost hosts[] = {table_host_new(1, 3, 0.25, 2 * seed), table_host_new(1, 3, 0.25, 2 * seed + 1)};

        table_host_hill(&hosts[0], 0, 0.05);
        table_host_hill(&hosts[1], 2, 0.05);

        g_autoptr(TunerResult) result = table_host_tune(hosts, 2);

        denied += result->per_class == TUNER_WORTH_NO;
    }
    g_assert_cmpint(denied, ==, 0);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/portable/least-worst-loss", test_least_worst_loss);
    g_test_add_func("/portable/small-loss-is-not-worth-it", test_small_loss_is_not_worth_it);
    g_test_add_func("/portable/a-fast-host-has-no-more-say", test_a_fast_host_has_no_more_say);
    g_test_add_func("/portable/crash-on-one-host-rules-out", test_crash_on_one_host_rules_out);
    g_test_add_func("/portable/slowing-one-host-rules-out", test_slowing_one_host_rules_out);
    g_test_add_func("/portable/separate-experiments-are-not-fresh", test_separate_experiments_are_not_fresh);
    g_test_add_func("/portable/one-class-says-nothing-of-others", test_one_class_says_nothing_of_others);
    g_test_add_func("/portable/unfinished-host-gives-no-portable-point", test_unfinished_host_gives_no_portable_point);
    g_test_add_func("/portable/noise-is-not-agreement", test_noise_is_not_agreement);
    return g_test_run();
}
