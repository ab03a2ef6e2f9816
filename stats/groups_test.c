#include "stats/groups.h"

#include <glib.h>
#include <stdlib.h>

#include "stats/random.h"

#define MOST_RUNS 24
#define TABLES 1000

typedef struct {
    size_t n;
    double noise[2], drift; /* standard deviations; each side's own, and what the two share in a block */
    double outlier;         /* added to the logarithm of the second side's first run */
    double step;            /* between the second side's groups */
    size_t groups, cells;
} Truth;

static int rising(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

/* The share of simulated tables in which groups are found. */
static double share_found(Truth truth)
{
    StatsRandom random = stats_random(1, truth.n);
    int found = 0;

    for (int table = 0; table < TABLES; table++) {
        double values[2][MOST_RUNS];
        StatsRuns sides[2];

        for (size_t i = 0; i < truth.n; i++) {
            double drift = truth.drift * stats_random_normal(&random);
            double shift = (i ? 0 : truth.outlier) + truth.step * (double)(i % MAX(truth.groups, 1));

            for (int side = 0; side < 2; side++)
                values[side][i] = drift + side * shift + truth.noise[side] * stats_random_normal(&random);
        }
        for (int side = 0; side < 2; side++) {
            qsort(values[side], truth.n, sizeof(double), rising);
            sides[side] = (StatsRuns){.logs = values[side], .n = truth.n};
        }
        found += stats_find_groups(
            &(StatsCell){.sides = sides, .n_sides = 2, .paired = truth.drift > 0, .cells = MAX(truth.cells, 1)},
            &(StatsGroups){0});
    }
    g_test_message("n %zu, noise %g and %g, drift %g, outlier %g, %zu groups %g apart: %d", truth.n, truth.noise[0],
                   truth.noise[1], truth.drift, truth.outlier, truth.groups, truth.step, found);
    return (double)found / TABLES;
}

static const size_t sizes[] = {4, 6, 10, MOST_RUNS};

static void test_noise_makes_no_groups(void)
{
    static const Truth truths[] = {
        {.noise = {0.01, 0.01}},
        {.noise = {0.03, 0.03}},
        {.noise = {0.1, 0.1}},
        {.noise = {0.01, 0.01}, .outlier = -0.7},
        {.noise = {0.03, 0.03}, .outlier = 0.3},
        {.noise = {0.002, 0.002}, .drift = 0.03},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(sizes); i++) {
        for (size_t k = 0; k < G_N_ELEMENTS(truths); k++) {
            Truth truth = truths[k];

            truth.n = sizes[i];
            g_assert_cmpfloat(share_found(truth), <=, 0.015);
        }
        /* A quiet side makes the other's few noisy runs look more like groups. */
        g_assert_cmpfloat(share_found((Truth){.n = sizes[i], .noise = {0.005, 0.05}}), <=, 0.05);
        g_assert_cmpfloat(share_found((Truth){.n = sizes[i], .noise = {0.1, 0.1}, .cells = 20}), <=, 0.002);
    }
}

static void test_groups_are_found(void)
{
    static const Truth truths[] = {
        {.noise = {0.005, 0.005}, .groups = 2, .step = 0.1},
        {.noise = {0.03, 0.03}, .groups = 2, .step = 0.7},
        {.noise = {0.005, 0.005}, .drift = 0.01, .groups = 2, .step = 0.25},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(sizes); i++) {
        for (size_t k = 0; k < G_N_ELEMENTS(truths); k++) {
            Truth truth = truths[k];

            truth.n = sizes[i];
            g_assert_cmpfloat(share_found(truth), >=, 0.95);
        }
    }
    g_assert_cmpfloat(share_found((Truth){.n = 9, .noise = {0.02, 0.02}, .groups = 3, .step = 0.5}), >=, 0.95);
    g_assert_cmpfloat(share_found((Truth){.n = 8, .noise = {0.01, 0.01}, .outlier = -1, .groups = 2, .step = 0.2}), >=,
                      0.95);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_set_nonfatal_assertions();
    g_test_add_func("/groups/noise-makes-none", test_noise_makes_no_groups);
    g_test_add_func("/groups/found", test_groups_are_found);
    return g_test_run();
}
