/* Tables of a write load, whose trials lose time to rare stalls of the disk. */
#include <math.h>

#include "harness/analysis/analysis.h"
#include "harness/analysis/fixture.h"

#define TABLES 200

/* What the patch does: to the rate between stalls, and how much more of its time goes to stalls. */
typedef struct {
    double change, stalls;
} Effect;

/* Mostly a percent or so, and in one trial of eight far more. */
static double host_stalls(GRand *random)
{
    return g_rand_double_range(random, 0, g_rand_int_range(random, 0, 8) ? 0.02 : 0.2);
}

/* Counts the tables by verdict, and returns how many ruled out a loss beyond the margin. */
static int count_verdicts(Effect effect, bool marked, int *verdicts)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    int cleared = 0;

    for (int table = 0; table < TABLES; table++) {
        g_autoptr(Experiment) experiment = fixture_experiment("variants: {a: {}, b: {}}\nblocks: 14");

        fixture_measure(experiment, 14, (double[]){1000, 1000 * (1 + effect.change)}, 0.012, (guint64)table + 1);
        EACH (Trial, trial, experiment->trials) {
            double share = host_stalls(random) + (trial->variant ? fmax(effect.stalls, 0) : fmax(-effect.stalls, 0));

            trial->values[METRIC_TPS] *= 1 - share;
            if (marked)
                fixture_probe(trial, "stall_share", share);
        }
        const Comparison *row = list_at(analysis_new(experiment->arena, experiment, METRIC_TPS)->comparisons, 0);

        verdicts[row->verdict]++;
        cleared += row->loss_bound < 0.02;
    }
    return cleared;
}

static void test_the_hosts_stalls_hide_no_loss_and_make_none(void)
{
    int with[4] = {0}, without[4] = {0}, same[4] = {0};

    count_verdicts((Effect){.change = -0.03}, true, with);
    count_verdicts((Effect){.change = -0.03}, false, without);
    g_assert_cmpfloat(with[STATS_SLOWER], >=, 0.9 * TABLES);
    g_assert_cmpfloat(without[STATS_SLOWER], <, 0.6 * TABLES);
    count_verdicts((Effect){0}, true, same);
    g_assert_cmpfloat(same[STATS_SLOWER] + same[STATS_FASTER], <=, 0.07 * TABLES);
}

static void test_a_patch_that_causes_stalls_gets_no_kind_verdict(void)
{
    int large[4] = {0}, small[4] = {0}, masked[4] = {0}, mended[4] = {0};

    g_assert_cmpint(count_verdicts((Effect){.stalls = 0.1}, true, large), ==, 0);
    g_assert_cmpfloat(large[STATS_SLOWER], >=, 0.9 * TABLES);
    g_assert_cmpfloat(count_verdicts((Effect){.stalls = 0.025}, true, small), <=, 0.05 * TABLES);
    g_assert_cmpfloat(small[STATS_SAME] + small[STATS_FASTER], <=, 0.05 * TABLES);
    count_verdicts((Effect){.change = 0.03, .stalls = 0.06}, true, masked);
    g_assert_cmpfloat(masked[STATS_FASTER], <=, 0.02 * TABLES);
    count_verdicts((Effect){.change = -0.03, .stalls = -0.06}, true, mended);
    g_assert_cmpfloat(mended[STATS_SLOWER], <=, 0.05 * TABLES);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/stalls/the_hosts_stalls_hide_no_loss_and_make_none",
                    test_the_hosts_stalls_hide_no_loss_and_make_none);
    g_test_add_func("/stalls/a_patch_that_causes_stalls_gets_no_kind_verdict",
                    test_a_patch_that_causes_stalls_gets_no_kind_verdict);
    return g_test_run();
}
