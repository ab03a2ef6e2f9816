#include "stats/steps.h"

#include <glib.h>
#include <math.h>

#include "stats/benchmark/nights.h"

static const NoiseModel steady = {.name = "steady"};

static void draw(StatsNight *nights, int from, int to, double level, StatsRandom *random)
{
    for (int i = from; i < to; i++)
        nights[i] = nights_draw(random, &steady, level, 20);
}

static void test_false_alarms(void)
{
    g_assert_cmpfloat(nights_false_steps(&steady, 20, 25, 2).all, <=, 1);
    /* Noise that the blocks do not show takes some weeks to learn. */
    g_assert_cmpfloat(nights_false_steps(&(NoiseModel){.between = 0.03}, 20, 10, 3).after_a_month, <=, 8);
}

static void test_power(void)
{
    Detection loss = nights_detection(&steady, 20, 60, 0.05, 500, 2);

    g_assert_cmpfloat(loss.found[2], >=, 0.9);
    g_assert_cmpfloat(loss.covered, >=, 0.95);
}

static void test_loss_and_recovery(void)
{
    StatsRandom random = stats_random(4, 0);
    StatsNight nights[100];
    StatsStep steps[100];

    draw(nights, 0, 100, 0.2, &random);
    draw(nights, 70, 71, -0.5, &random);
    g_assert_cmpuint(stats_steps(nights, 100, true, steps), ==, 3);
    g_assert_cmpint(steps[0].at, ==, 0);
    g_assert_cmpint(steps[1].earliest, ==, 70);
    g_assert_cmpint(steps[1].found, ==, 70);
    g_assert_cmpfloat_with_epsilon(steps[1].size.mean, -0.7, 0.05);
    g_assert_cmpint(steps[2].at, ==, 71);
    g_assert_cmpuint(stats_steps(nights, 100, false, steps), ==, 2);
}

/* On an early night, the mean of all nights can be further from zero, for its error, than the loss is. */
static void test_early_loss_is_not_put_at_the_start(void)
{
    for (int quiet = 1; quiet <= 3; quiet++) {
        for (int sign = -1; sign <= 1; sign++) {
            StatsNight nights[4];
            StatsStep steps[4];

            for (int i = 0; i <= quiet; i++)
                nights[i] = (StatsNight){{0.003 * sign - (i == quiet ? 0.2 : 0), 0.003, 3}, 2};
            g_assert_cmpuint(stats_steps(nights, (size_t)quiet + 1, true, steps), ==, 1);
            g_assert_cmpint(steps[0].earliest, ==, quiet);
            g_assert_cmpint(steps[0].at, ==, quiet);
            g_assert_cmpfloat_with_epsilon(steps[0].size.mean, -0.2, 1e-9);
        }
    }
}

static void test_later_nights_change_nothing(void)
{
    StatsRandom random = stats_random(5, 0);
    StatsNight nights[200];
    StatsStep all[200], some[200];

    for (int i = 0; i < 200; i += 20)
        draw(nights, i, i + 20, 0.05 * stats_random_normal(&random), &random);
    size_t count = stats_steps(nights, 200, true, all), known = 0;

    g_assert_cmpuint(count, >, 3);
    for (int n = 0; n <= 200; n++) {
        known += known < count && all[known].found < n;
        g_assert_cmpuint(stats_steps(nights, (size_t)n, true, some), ==, known);
        for (size_t i = 0; i < known; i++)
            g_assert_cmpint(some[i].at, ==, all[i].at);
    }
}

static void test_no_noise(void)
{
    StatsNight nights[] = {{{0, 0, 5}, 1}, {{0, 0, 5}, 1}, {{-0.1, 0, 5}, 1}};
    StatsStep steps[3];

    g_assert_cmpuint(stats_steps(nights, 3, true, steps), ==, 1);
    g_assert_cmpint(steps[0].at, ==, 2);
    g_assert_cmpfloat(stats_level(nights, 2).mean, ==, 0);
}

static void test_level_coverage(void)
{
    StatsRandom random = stats_random(6, 0);

    for (int percent = 0; percent <= 3; percent += 3) {
        int covered = 0;

        for (int run = 0; run < 1000; run++) {
            StatsNight nights[10];

            for (int i = 0; i < 10; i++)
                nights[i] = nights_draw(&random, &(NoiseModel){.between = percent / 100.0}, log(1.1), 1);
            StatsInterval interval = stats_interval(stats_level(nights, 10), 0.95);

            covered += interval.low < 0.1 && 0.1 < interval.high;
        }
        g_assert_cmpint(covered, >=, 925);
        g_assert_cmpint(covered, <=, 985);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/steps/false-alarms", test_false_alarms);
    g_test_add_func("/steps/power", test_power);
    g_test_add_func("/steps/loss-and-recovery", test_loss_and_recovery);
    g_test_add_func("/steps/early-loss", test_early_loss_is_not_put_at_the_start);
    g_test_add_func("/steps/later-nights-change-nothing", test_later_nights_change_nothing);
    g_test_add_func("/steps/no-noise", test_no_noise);
    g_test_add_func("/steps/level-coverage", test_level_coverage);
    return g_test_run();
}
