/* The tuner on recorded rows. */
#include <glib.h>
#include <math.h>

#include "stats/random.h"
#include "tuner/replay.h"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(TunerResult, tuner_result_free)

#define POINTS 5

static const TunerPlan plan = {.grid = {1, {{POINTS, 0, false}}}, .seed = 1, .margin = 0.02};
static const double hill[POINTS] = {100, 110, 120, 130, 115};

/* Appends so many rows for each point whose level is not 0, with 0.5% noise. rows may be NULL. */
static GArray *record(GArray *rows, int host, const double *levels, int repeats)
{
    rows = rows ? rows : g_array_new(false, false, sizeof(TunerRow));

    StatsRandom random = stats_random(1, rows->len);

    for (int i = 0; i < POINTS * repeats; i++) {
        TunerRow row = {host, i / repeats, levels[i / repeats] * exp(0.005 * stats_random_normal(&random))};

        if (row.value > 0)
            g_array_append_val(rows, row);
    }
    return rows;
}

static TunerResult *replay(const TunerPlan *own, const GArray *rows, int n_hosts)
{
    return tuner_replay(own, (const TunerRow *)rows->data, rows->len, NULL, n_hosts);
}

static void test_any_number_of_rows(void)
{
    for (int repeats = 1; repeats < 50; repeats++) {
        g_autoptr(GArray) rows = record(NULL, 0, hill, repeats);
        g_autoptr(TunerResult) result = replay(&plan, rows, 1);

        g_assert_cmpint(result->hosts->winner, ==, 3);
        g_assert_cmpint(result->hosts->outcome, ==, repeats < 3 ? TUNER_TOO_FEW_TRIALS : TUNER_IMPROVED);
        for (int point = 0; point < POINTS; point++)
            g_assert_cmpint(result->hosts->points[point].trials, <=, repeats);
    }
}

/* A point's last rows are the ones that confirm it. */
static void test_rows_are_used_in_order(void)
{
    static const double later[POINTS] = {100, 110, 120, 105, 115};
    g_autoptr(GArray) rows = record(record(NULL, 0, hill, 4), 0, later, 4);
    g_autoptr(TunerResult) result = replay(&plan, rows, 1);

    g_assert_cmpint(result->hosts->winner, ==, 3);
    g_assert_cmpint(result->hosts->blocks, ==, 4);
    g_assert_cmpfloat_with_epsilon(result->hosts->gain.over_default.change, 0.05, 0.01);
}

static void test_budget(void)
{
    g_autoptr(GArray) rows = record(NULL, 0, hill, 20);
    TunerPlan own = plan;

    own.budget = tuner_replay_minimum_budget(&plan, (const TunerRow *)rows->data, rows->len, 1);

    g_autoptr(TunerResult) result = replay(&own, rows, 1);

    g_assert_cmpint(result->hosts->recommended, ==, 3);
    g_assert_cmpint(result->hosts->search_trials + result->hosts->confirm_trials, <=, own.budget);
    own.budget--;
    g_assert_null(replay(&own, rows, 1));
}

/* The gap is where a smooth hill would have its top. */
static void test_unmeasured_point_never_wins(void)
{
    static const double gap[POINTS] = {100, 120, 0, 125, 100};
    g_autoptr(GArray) rows = record(NULL, 0, gap, 10);
    g_autoptr(TunerResult) result = replay(&plan, rows, 1);

    g_assert_cmpint(result->hosts->recommended, ==, 3);
    g_assert_cmpint(result->hosts->points[2].standing, ==, TUNER_NOT_MEASURED_ENOUGH);
    g_assert_true(isnan(result->hosts->points[2].change));
    g_assert_true(isnan(result->hosts->effects[0].changes[2].change));
}

static void test_unmeasured_default(void)
{
    static const double gap[POINTS] = {0, 110, 120, 130, 115};
    g_autoptr(GArray) rows = record(NULL, 0, gap, 10);
    g_autoptr(TunerResult) result = replay(&plan, rows, 1);

    g_assert_cmpint(result->hosts->outcome, ==, TUNER_TOO_FEW_TRIALS);
    g_assert_cmpint(result->hosts->recommended, ==, TUNER_NO_POINT);
}

static void test_two_hosts(void)
{
    static const double other[POINTS] = {1000, 1300, 1250, 1000, 900};
    g_autoptr(GArray) rows = record(record(NULL, 0, hill, 12), 1, other, 12);
    g_autoptr(TunerResult) result = replay(&plan, rows, 2);

    g_assert_cmpint(result->hosts[0].recommended, ==, 3);
    g_assert_cmpint(result->hosts[1].recommended, ==, 1);
    g_assert_cmpint(result->portable.point, ==, 2);
    g_assert_cmpint(result->portable.worst_host, ==, 0);
    g_assert_cmpfloat_with_epsilon(result->portable.loss.change, 1 - 120.0 / 130, 0.01);
    g_assert_cmpint(result->per_class, ==, TUNER_WORTH_YES);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/replay/any-number-of-rows", test_any_number_of_rows);
    g_test_add_func("/replay/rows-are-used-in-order", test_rows_are_used_in_order);
    g_test_add_func("/replay/budget", test_budget);
    g_test_add_func("/replay/unmeasured-point-never-wins", test_unmeasured_point_never_wins);
    g_test_add_func("/replay/unmeasured-default", test_unmeasured_default);
    g_test_add_func("/replay/two-hosts", test_two_hosts);
    return g_test_run();
}
