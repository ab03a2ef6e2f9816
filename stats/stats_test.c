/* Closed forms, and seeded simulations of the error rates. harness/test/results/test_analyze.py compares with SciPy. */
#include <glib.h>
#include <math.h>

#include "stats/distribution.h"
#include "stats/interval.h"
#include "stats/looks.h"
#include "stats/power.h"
#include "stats/random.h"

static void test_quantiles(void)
{
    static const double levels[] = {1e-7, 0.001, 0.025, 0.4, 0.6, 0.975, 0.99999};

    for (size_t i = 0; i < G_N_ELEMENTS(levels); i++) {
        double p = levels[i];

        g_assert_cmpfloat_with_epsilon(stats_t_quantile(p, 1) / tan(M_PI * (p - 0.5)), 1, 1e-8);
        g_assert_cmpfloat_with_epsilon(stats_t_quantile(p, 2) * sqrt(2 * p * (1 - p)), 2 * p - 1, 1e-9);
        g_assert_cmpfloat_with_epsilon(stats_t_cdf(stats_t_quantile(p, 7.3), 7.3), p, 1e-12);
        g_assert_cmpfloat_with_epsilon(stats_t_quantile(p, 1e6), stats_normal_quantile(p), 1e-4);
        g_assert_cmpfloat_with_epsilon(stats_chi_square_quantile(p, 2), -2 * log1p(-p), 1e-8);
        g_assert_cmpfloat_with_epsilon(sqrt(stats_chi_square_quantile(p, 1)), stats_normal_quantile((1 + p) / 2), 1e-8);
    }
    g_assert_cmpfloat_with_epsilon(stats_normal_quantile(0.975), 1.959963984540, 1e-10);
}

static void test_padding_study(void)
{
    static const double before[] = {3227, 3243, 3243}, after[] = {3256, 3255, 3253};
    StatsInterval interval = stats_interval(stats_welch(before, 3, after, 3), 0.95);

    g_assert_cmpfloat_with_epsilon(interval.change, 0.00525, 5e-6);
    g_assert_cmpfloat_with_epsilon(interval.low, -0.00161, 5e-6);
    g_assert_cmpfloat_with_epsilon(interval.high, 0.01216, 5e-6);
    g_assert_cmpint(stats_verdict(interval, 0.02, false), ==, STATS_SAME);
    g_assert_cmpint(stats_verdict(interval, 0.01, false), ==, STATS_UNCLEAR);
}

static void test_too_few_samples(void)
{
    static const double base[] = {100}, other[] = {200, 201};
    StatsInterval one = stats_interval(stats_paired(base, other, 1), 0.95);

    g_assert_cmpfloat_with_epsilon(one.change, 1, 1e-12);
    g_assert_true(isnan(one.low) && isnan(one.high));
    g_assert_cmpint(stats_verdict(one, 0.02, false), ==, STATS_UNCLEAR);
    g_assert_true(isnan(stats_interval(stats_paired(base, other, 0), 0.95).change));
    g_assert_true(isnan(stats_interval(stats_welch(base, 1, other, 2), 0.95).low));
}

static void test_latency_direction(void)
{
    StatsInterval up = {0.1, 0.05, 0.15};

    g_assert_cmpint(stats_verdict(up, 0.02, false), ==, STATS_FASTER);
    g_assert_cmpint(stats_verdict(up, 0.02, true), ==, STATS_SLOWER);
}

static void test_samples_to_settle(void)
{
    /* A 5% change with a spread of 10% needs n with t(n - 1) * 0.1 / sqrt(n) < 0.05, which is 18. */
    g_assert_cmpint(stats_samples_to_settle((StatsEstimate){0.05, 0.05, 3}, 4, 0.95, 0.02), ==, 18);
}

static void test_looks(void)
{
    static const int expected[] = {4, 6, 9, 14, 20, 28, 40, 60, 70};
    StatsLooks looks = stats_looks_planned(70);
    double total = 0;

    g_assert_cmpint(looks.count, ==, G_N_ELEMENTS(expected));
    g_assert_cmpint(memcmp(looks.blocks, expected, sizeof expected), ==, 0);
    for (int i = 0; i < looks.count; i++)
        total += stats_look_share(&looks, i);
    g_assert_cmpfloat_with_epsilon(total, 1, 1e-12);
    g_assert_cmpint(stats_looks_planned(3).count, ==, 1);
    g_assert_cmpint(stats_looks_planned(G_MAXINT).count, <=, STATS_MAX_LOOKS);
}

static bool cell_finds_change(StatsRandom *random, const StatsLooks *looks, int comparisons)
{
    double base[20], other[20], drift = 0;

    for (int i = 0; i < 20; i++) {
        drift += 0.05 * stats_random_normal(random);
        base[i] = exp(drift + 0.02 * stats_random_normal(random));
        other[i] = exp(drift + 0.02 * stats_random_normal(random));
    }
    for (int look = 0; look < looks->count; look++) {
        StatsEstimate estimate = stats_paired(base, other, (size_t)looks->blocks[look]);
        StatsInterval interval = stats_interval(estimate, stats_look_level(looks, look, comparisons));

        if (interval.low > 0 || interval.high < 0)
            return true;
    }
    return false;
}

/* No true change, a drifting host, and a chance to stop at every look: about 5 tables in 100 may be wrong. */
static void test_false_verdict_rate(void)
{
    StatsRandom random = stats_random(1, 0);
    StatsLooks looks = stats_looks_planned(20);
    int wrong = 0;

    for (int table = 0; table < 1500; table++) {
        bool any = false;

        for (int cell = 0; cell < 4; cell++)
            any |= cell_finds_change(&random, &looks, 4);
        wrong += any;
    }
    g_assert_cmpint(wrong, >, 30);
    g_assert_cmpint(wrong, <, 90);
}

static void test_shuffle_is_even(void)
{
    int counts[3][3] = {{0}};

    for (uint64_t stream = 0; stream < 9000; stream++) {
        StatsRandom random = stats_random(7, stream);
        int items[] = {0, 1, 2};

        stats_random_shuffle(&random, items, 3);
        for (int place = 0; place < 3; place++)
            counts[place][items[place]]++;
    }
    for (int place = 0; place < 3; place++)
        for (int item = 0; item < 3; item++)
            g_assert_cmpfloat_with_epsilon(counts[place][item], 3000, 180);
}

static void test_the_smallest_change_is_shown_four_times_in_five(void)
{
    StatsRandom random = stats_random(1, 0);
    double change = stats_smallest_change(0.03, 10, 0.95), differences[10];
    int shown = 0, covered = 0;

    for (int run = 0; run < 4000; run++) {
        double squares = 0;

        for (int i = 0; i < 10; i++) {
            double noise = 0.03 * stats_random_normal(&random);

            differences[i] = log1p(change) + sqrt(2) * noise;
            squares += noise * noise;
        }
        shown += stats_interval(stats_mean(differences, 10), 0.95).low > 0;
        covered += stats_noise_bound(sqrt(squares / 10), 10, 0.9) > 0.03;
    }
    g_assert_cmpfloat_with_epsilon(shown, 3200, 100);
    g_assert_cmpfloat_with_epsilon(covered, 3600, 70);
    g_assert_cmpint(stats_blocks_to_show(0.03, change, 0.95), ==, 10);
    g_assert_cmpint(stats_blocks_to_show(0.03, 1e-4, 0.95), ==, 0);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/stats/quantiles", test_quantiles);
    g_test_add_func("/stats/padding-study", test_padding_study);
    g_test_add_func("/stats/too-few-samples", test_too_few_samples);
    g_test_add_func("/stats/latency-direction", test_latency_direction);
    g_test_add_func("/stats/samples-to-settle", test_samples_to_settle);
    g_test_add_func("/stats/looks", test_looks);
    g_test_add_func("/stats/false-verdict-rate", test_false_verdict_rate);
    g_test_add_func("/stats/shuffle-is-even", test_shuffle_is_even);
    g_test_add_func("/stats/smallest-change", test_the_smallest_change_is_shown_four_times_in_five);
    return g_test_run();
}
