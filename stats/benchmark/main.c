/* How often change points are false, and how soon true ones are found. Prints the tables of docs/benchmarks.md. */
#include <stdio.h>

#include "stats/benchmark/nights.h"

#define CELLS 20
#define YEARS 200
#define RUNS 4000
#define SEED 1

static const NoiseModel models[] = {
    {.name = "steady"},
    {"2% of trials lose 10% to 30%", .outliers = 0.02},
    {"5% of nights have 8% noise", .bad = 0.05},
    {"1% more noise between nights", .between = 0.01},
    {"3% more noise between nights", .between = 0.03},
};

int main(void)
{
    static const int quiet[] = {1, 3, 7, 14, 30};

    puts("| host | false change points in the first year | after its first month | 5% loss found by night 1 | 2 | 3 | "
         "true night in range |");
    puts("|---|---|---|---|---|---|---|");
    for (size_t i = 0; i < sizeof models / sizeof *models; i++) {
        Detection loss = nights_detection(&models[i], CELLS, 90, 0.05, RUNS, SEED);
        FalseSteps alarms = nights_false_steps(&models[i], CELLS, YEARS, SEED);

        printf("| %s | %.2f | %.2f | %.1f%% | %.1f%% | %.1f%% | %.1f%% |\n", models[i].name, alarms.all,
               alarms.after_a_month, 100 * loss.found[0], 100 * loss.found[1], 100 * loss.found[2], 100 * loss.covered);
    }
    puts("\n| nights before the loss | found by night 3 |\n|---|---|");
    for (size_t i = 0; i < sizeof quiet / sizeof *quiet; i++)
        printf("| %d | %.1f%% |\n", quiet[i],
               100 * nights_detection(models, CELLS, quiet[i], 0.05, RUNS, SEED).found[2]);
    printf("\nA matrix of one cell has %.2f false change points a year.\n",
           nights_false_steps(models, 1, CELLS * YEARS, SEED).all);
    return 0;
}
