/* Measures the tuner against known truths. docs/tuner-method.md explains the tables. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tuner/benchmark/sim_run.h"
#include "tuner/benchmark/surface.h"

#define GRID_BLOCKS 10
#define CONFIRM_BLOCKS 10

/* The targets. */
#define MOST_EXTRA_LOSS 0.2
#define LEAST_COVERAGE 94
#define LEAST_KEPT 95

typedef struct {
    SurfaceShape shape;
    SurfaceHost host;
    uint64_t first_seed;
    int seeds;
} Series;

static const char *host_name(const Series *series)
{
    static const char *const names[] = {"steady", "drifting", "stalling"};

    return names[series->host];
}

/* A fifth of the full grid's trials, or a third when the host drifts. */
static int race_trials(const Series *series)
{
    return GRID_BLOCKS * SURFACE_POINTS / (series->host == SURFACE_DRIFTING ? 3 : 5);
}

static double measure(void *surface, int point, int cell)
{
    (void)cell;
    return surface_measure(surface, point);
}

/* Runs the search, and stops before confirmation. */
static void search(SimRun *sim, Surface *surface, const Series *series, uint64_t seed, TunerStrategy strategy)
{
    TunerAxis axis = {SURFACE_VALUES, SURFACE_VALUES / 2, false};
    TunerPlan plan = {{SURFACE_AXES, {axis, axis, axis}}, strategy, seed, .cells = 1, .hosts = 1, .margin = 0.02};
    int grid_trials = tuner_pass_trials(&plan, SURFACE_POINTS) + (GRID_BLOCKS - 1) * SURFACE_POINTS;

    plan.confirm_blocks = CONFIRM_BLOCKS;
    plan.budget = (strategy == TUNER_RACE ? race_trials(series) : grid_trials) + 2 * CONFIRM_BLOCKS;
    *surface = surface_new(series->shape, seed, series->host);
    sim_init(sim, &plan, measure, surface);
    sim_search(sim);
}

static double tuner_loss(const Series *series, uint64_t seed, TunerStrategy strategy)
{
    Surface surface;
    SimRun sim;
    int points[3];

    search(&sim, &surface, series, seed, strategy);

    int n = tuner_confirm_points(&sim.search, 1, points);

    sim_clear(&sim);
    return surface_loss(&surface, points[0] == SURFACE_DEFAULT ? points[n - 1] : points[0]);
}

/* The loss of a search without the tuner: shuffled blocks of every point, and the highest mean wins. */
static double plain_grid_loss(const Series *series, uint64_t seed)
{
    Surface surface = surface_new(series->shape, seed, series->host);
    double sums[SURFACE_POINTS] = {0};
    int order[SURFACE_POINTS], best = 0;

    for (int point = 0; point < SURFACE_POINTS; point++)
        order[point] = point;
    for (int block = 0; block < GRID_BLOCKS; block++) {
        stats_random_shuffle(&surface.random, order, SURFACE_POINTS);
        for (int i = 0; i < SURFACE_POINTS; i++)
            sums[order[i]] += log(surface_measure(&surface, order[i]));
    }
    for (int point = 0; point < SURFACE_POINTS; point++)
        if (sums[point] > sums[best])
            best = point;
    return surface_loss(&surface, best);
}

static const char *target(bool met)
{
    return met ? "met" : "MISSED";
}

static void print_loss(const Series *series)
{
    double race = 0, plain = 0, grid = 0, percent = 100.0 / series->seeds;

    for (int i = 0; i < series->seeds; i++) {
        uint64_t seed = series->first_seed + (uint64_t)i;

        race += percent * tuner_loss(series, seed, TUNER_RACE);
        plain += percent * plain_grid_loss(series, seed);
        grid += percent * tuner_loss(series, seed, TUNER_GRID);
    }
    printf("%-9s %-8s %6d %6.2f %11.2f %-6s %11.2f %s\n", host_name(series), surface_name(series->shape),
           race_trials(series), race, plain, target(race <= plain + MOST_EXTRA_LOSS), grid,
           target(race <= grid + MOST_EXTRA_LOSS));
}

typedef struct {
    int intervals, covered, kept, misplaced, effects;
    double loss; /* of the recommended points */
} Tally;

static bool covers(StatsInterval interval, double truth)
{
    return interval.low <= truth && truth <= interval.high;
}

/* Whether any point is put in a class that it does not belong to. */
static bool misplaces(const TunerHostResult *host, const Surface *surface, double margin)
{
    for (int point = 0; point < SURFACE_POINTS; point++) {
        double change = expm1(surface->truth[point] - surface->truth[host->winner]);
        TunerStanding standing = host->points[point].standing;

        if ((standing == TUNER_WORSE && change >= 0) || (standing == TUNER_WITHIN_MARGIN && change < -margin))
            return true;
    }
    return false;
}

/* The truth that a TunerEffect estimates. */
static double true_effect(const TunerGrid *grid, const Surface *surface, int axis, int value, int base)
{
    double sum = 0;

    for (int point = 0; point < SURFACE_POINTS; point++) {
        int own = tuner_value(grid, point, axis);

        sum += ((own == value) - (own == base)) * surface->truth[point];
    }
    return expm1(sum * SURFACE_VALUES / SURFACE_POINTS);
}

static bool covers_effects(const TunerResult *result, const Surface *surface)
{
    for (int axis = 0; axis < SURFACE_AXES; axis++) {
        const TunerEffect *effect = &result->hosts->effects[axis];

        for (int value = 0; value < SURFACE_VALUES; value++)
            if (!covers(effect->changes[value], true_effect(&result->grid, surface, axis, value, effect->base_value)))
                return false;
    }
    return true;
}

static void tally_seed(const Series *series, uint64_t seed, Tally *tally)
{
    Surface surface;
    SimRun sim;

    search(&sim, &surface, series, seed, TUNER_RACE);
    sim_confirm(&sim, 1);

    TunerResult *result = sim_conclude(&sim, 1);
    const TunerHostResult *host = result->hosts;
    double truth = expm1(surface.truth[host->winner] - surface.truth[SURFACE_DEFAULT]);

    /* When the default wins there is no gain to cover, and counting that as a hit would flatter the figure. */
    if (host->winner != SURFACE_DEFAULT) {
        tally->intervals++;
        tally->covered += covers(host->gain.over_default, truth);
    }
    tally->loss += surface_loss(&surface, host->recommended);
    tally->kept += host->keep_default;
    tally->misplaced += misplaces(host, &surface, sim.search.plan.margin);
    tally->effects += covers_effects(result, &surface);
    tuner_result_free(result);
    sim_clear(&sim);
}

static void print_coverage(const Series *series)
{
    Tally tally = {0};

    for (int i = 0; i < series->seeds; i++)
        tally_seed(series, series->first_seed + (uint64_t)i, &tally);

    double covered = 100.0 * tally.covered / tally.intervals, kept = 100.0 * tally.kept / series->seeds;

    printf("%-9s %-8s %7.1f %-6s %12.1f %-6s %9.1f %8.1f %6.2f\n", host_name(series), surface_name(series->shape),
           covered, target(covered >= LEAST_COVERAGE), kept,
           series->shape == SURFACE_FLAT ? target(kept >= LEAST_KEPT) : "", 100.0 * tally.misplaced / series->seeds,
           100.0 * tally.effects / series->seeds, 100 * tally.loss / series->seeds);
}

static void print_cases(const Series *series)
{
    for (int i = 0; i < series->seeds; i++) {
        uint64_t seed = series->first_seed + (uint64_t)i;
        Surface surface = surface_new(series->shape, seed, series->host);

        printf("%s,%s,%llu,%d,%g,%g,%g,%.9g", host_name(series), surface_name(series->shape), (unsigned long long)seed,
               race_trials(series), surface.noise, surface.drift, SURFACE_MEMORY, tuner_loss(series, seed, TUNER_RACE));
        for (int point = 0; point < SURFACE_POINTS; point++)
            printf(",%.9g", surface.truth[point]);
        putchar('\n');
    }
}

typedef struct {
    const char *name, *heading;
    void (*print)(const Series *series);
    SurfaceHost first_host, last_host;
    bool with_flat;  /* every point of the flat surface is the best, so it has no loss to compare */
    bool with_truth; /* there is a column for each point */
} Table;

#define LOSS_HEADING "host      surface  trials   race  plain grid        tuner's grid"
#define COVERAGE_HEADING "host      surface  covered        kept default        misplaced  effects   loss"
#define CASES_HEADING "host,surface,seed,budget,noise,drift,memory,race_loss"

static const Table tables[] = {
    {"loss", LOSS_HEADING, print_loss, SURFACE_STEADY, SURFACE_DRIFTING, false, false},
    {"coverage", COVERAGE_HEADING, print_coverage, SURFACE_STEADY, SURFACE_DRIFTING, true, false},
    {"stalls", COVERAGE_HEADING, print_coverage, SURFACE_STALLING, SURFACE_STALLING, true, false},
    {"cases", CASES_HEADING, print_cases, SURFACE_STEADY, SURFACE_DRIFTING, false, true},
};

/* only is one shape, or SURFACE_SHAPES for all. */
static void print_table(const Table *table, Series series, SurfaceShape only)
{
    fputs(table->heading, stdout);
    for (int point = 0; table->with_truth && point < SURFACE_POINTS; point++)
        printf(",p%d", point);
    putchar('\n');
    for (series.host = table->first_host; series.host <= table->last_host; series.host++) {
        for (series.shape = 0; series.shape < SURFACE_SHAPES; series.shape++)
            if (series.shape == only || (only == SURFACE_SHAPES && (series.shape != SURFACE_FLAT || table->with_flat)))
                table->print(&series);
    }
}

/* 0 unless the text is a number from 1 to a billion. */
static int parse_count(const char *text)
{
    char *end;
    long count = strtol(text, &end, 10);

    return *end == '\0' && count > 0 && count <= 1000000000 ? (int)count : 0;
}

/* SURFACE_SHAPES if there is none of that name. */
static SurfaceShape parse_shape(const char *text)
{
    SurfaceShape shape = 0;

    while (shape < SURFACE_SHAPES && strcmp(text, surface_name(shape)) != 0)
        shape++;
    return shape;
}

int main(int argc, char **argv)
{
    int seeds = argc > 2 ? parse_count(argv[2]) : 0, first = argc > 3 ? parse_count(argv[3]) : 1;
    SurfaceShape only = argc == 5 ? parse_shape(argv[4]) : SURFACE_SHAPES;
    bool valid = seeds > 0 && first > 0 && (argc < 5 || only != SURFACE_SHAPES);

    setvbuf(stdout, NULL, _IOLBF, 0);
    for (size_t i = 0; valid && i < sizeof(tables) / sizeof(*tables); i++) {
        if (strcmp(argv[1], tables[i].name) == 0) {
            print_table(&tables[i], (Series){.first_seed = (uint64_t)first, .seeds = seeds}, only);
            return 0;
        }
    }
    fputs("usage: benchmark loss|coverage|stalls|cases SEEDS [FIRST_SEED [peak|plateau|ridge|cliff|flat]]\n", stderr);
    return 2;
}
