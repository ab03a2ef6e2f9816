/* What stopping early saves, and how often a table is wrong. Prints the simulated tables of docs/benchmarks.md. */
#include <math.h>
#include <stdio.h>

#include "harness/analysis/comparison.h"
#include "harness/analysis/fixture.h"
#include "harness/plan/benchmark/host.h"

#define CELLS 8
#define NULL_TABLES 2000
#define MIXED_TABLES 400

static const HostKind hosts[] = {
    {"steady", .noise = 0.02},
    {"drifting", .noise = 0.02, .drift = 0.01},
    {"skewed", .noise = 0.02, .skewed = true},
    {"outliers", .noise = 0.02, .outliers = 0.03},
    {"all three", .noise = 0.02, .drift = 0.01, .skewed = true, .outliers = 0.03},
};

static const double nothing[CELLS] = {1, 1, 1, 1, 1, 1, 1, 1}, mix[CELLS] = {1, 1, 1.02, 1.02, 1.05, 1.05, 1.2, 1.2};

typedef struct {
    double wrong;  /* the fraction of tables with a false "faster" or "slower" */
    double right;  /* that of cells with their true verdict */
    double blocks; /* in a cell, on average */
} Outcome;

static Outcome simulate(const HostKind *host, const double *ratios, const char *rule, int blocks, int tables)
{
    g_autofree char *yaml =
        g_strdup_printf("variants: {a: {}, b: {}}\nclients: [1, 2, 3, 4, 5, 6, 7, 8]\nblocks: {%s: %d}", rule, blocks);
    Outcome sum = {0};

    for (int seed = 0; seed < tables; seed++) {
        g_autoptr(Experiment) experiment = fixture_experiment(yaml);
        bool wrong = false;

        experiment->matrix->seed = seed;
        host_play(experiment, host, ratios, (guint64)seed);
        const TrialIndex *index = trial_index_new(experiment->arena, experiment);

        EACH (Cell, cell, experiment->cells) {
            StatsVerdict truth = ratios[cell->index] > 1 ? STATS_FASTER : STATS_SAME;
            StatsVerdict verdict = compare_pair(index, cell, list_at(experiment->variants, 1),
                                                list_at(experiment->variants, 0), METRIC_TPS, experiment->comparisons)
                                       .verdict;

            sum.right += verdict == truth;
            wrong |= verdict != truth && (verdict == STATS_FASTER || verdict == STATS_SLOWER);
        }
        sum.wrong += wrong;
        sum.blocks += experiment->blocks->len;
    }
    return (Outcome){sum.wrong / tables, sum.right / tables / CELLS, sum.blocks / tables / CELLS};
}

/* Three runs of one variant, then three of the other. More than 1% counts. */
static double mean_of_three(const HostKind *kind)
{
    SimulatedHost host = {kind, stats_random(1, 0), 0};
    int wrong = 0;

    for (int table = 0; table < NULL_TABLES; table++) {
        bool any = false;

        for (int cell = 0; cell < CELLS; cell++) {
            double sums[2] = {0};

            for (int run = 0; run < 6; run++)
                sums[run / 3] += host_trial(&host);
            any |= fabs(sums[1] / sums[0] - 1) > 0.01;
        }
        wrong += any;
    }
    return (double)wrong / NULL_TABLES;
}

/* Against the most fixed blocks that decide no more cells. Power does not fall with more blocks, so bisect. */
static void print_saving(const HostKind *host, int most)
{
    Outcome stopping = simulate(host, mix, "max", most, MIXED_TABLES);
    int low = 2, high = most + 1;

    while (high - low > 1) {
        int middle = (low + high) / 2;

        *(simulate(host, mix, "count", middle, MIXED_TABLES).right <= stopping.right ? &low : &high) = middle;
    }
    printf("| %s | %d | %.1f%% | %.1f | %d | %.0f%% |\n", host->name, most, 100 * stopping.right, stopping.blocks, low,
           100 * stopping.blocks / low);
    fflush(stdout);
}

int main(void)
{
    puts("| host | at most | cells decided | blocks used | fixed blocks of equal power | ratio "
         "|\n|---|---|---|---|---|---|");
    print_saving(&hosts[0], 20);
    print_saving(&hosts[0], 40);
    print_saving(&hosts[1], 40);
    print_saving(&hosts[4], 40);
    puts("\n| host | at most 20 blocks | at most 40 | mean of 3 |\n|---|---|---|---|");
    for (const HostKind *host = hosts; host < hosts + G_N_ELEMENTS(hosts); host++)
        printf("| %s | %.1f%% | %.1f%% | %.1f%% |\n", host->name,
               100 * simulate(host, nothing, "max", 20, NULL_TABLES).wrong,
               100 * simulate(host, nothing, "max", 40, NULL_TABLES).wrong, 100 * mean_of_three(host));
    return 0;
}
