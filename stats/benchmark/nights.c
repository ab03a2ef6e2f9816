#include "stats/benchmark/nights.h"

#include <assert.h>
#include <math.h>

#define BLOCKS 6
#define TRIAL_NOISE 0.02
#define MONTH 30
#define YEAR 365

static double draw_trial(StatsRandom *random, const NoiseModel *model, double noise)
{
    double loss = stats_random_uniform(random) < model->outliers ? 0.1 + 0.2 * stats_random_uniform(random) : 0;

    return exp(noise * stats_random_normal(random)) * (1 - loss);
}

StatsNight nights_draw(StatsRandom *random, const NoiseModel *model, double level, int cells)
{
    double noise = stats_random_uniform(random) < model->bad ? 4 * TRIAL_NOISE : TRIAL_NOISE;
    double ratio = exp(level + model->between * stats_random_normal(random)), base[BLOCKS], other[BLOCKS];

    for (int i = 0; i < BLOCKS; i++) {
        base[i] = draw_trial(random, model, noise);
        other[i] = draw_trial(random, model, noise) * ratio;
    }
    return (StatsNight){stats_paired(base, other, BLOCKS), cells};
}

FalseSteps nights_false_steps(const NoiseModel *model, int cells, int years, uint64_t seed)
{
    StatsRandom random = stats_random(seed, 0);
    StatsNight nights[YEAR];
    StatsStep steps[YEAR];
    int all = 0, late = 0;

    for (int run = 0; run < cells * years; run++) {
        for (int i = 0; i < YEAR; i++)
            nights[i] = nights_draw(&random, model, 0, cells);
        for (size_t i = stats_steps(nights, YEAR, true, steps); i > 0; i--, all++)
            late += steps[i - 1].found >= MONTH;
    }
    return (FalseSteps){(double)all / years, (double)late / years};
}

Detection nights_detection(const NoiseModel *model, int cells, int quiet, double size, int runs, uint64_t seed)
{
    StatsRandom random = stats_random(seed, 1);
    StatsNight nights[YEAR];
    StatsStep steps[YEAR];
    int found[3] = {0}, covered = 0;

    assert(quiet + 3 <= YEAR);
    for (int run = 0; run < runs; run++) {
        for (int i = 0; i < quiet + 3; i++)
            nights[i] = nights_draw(&random, model, i < quiet ? 0 : log(1 - size), cells);
        const StatsStep *step = steps, *end = steps + stats_steps(nights, (size_t)quiet + 3, true, steps);

        while (step < end && (step->found < quiet || step->size.mean > 0))
            step++;
        for (int i = 0; step < end && i < 3; i++)
            found[i] += step->found <= quiet + i;
        covered += step < end && step->earliest <= quiet && quiet <= step->latest;
    }
    return (Detection){{(double)found[0] / runs, (double)found[1] / runs, (double)found[2] / runs},
                       (double)covered / found[2]};
}
