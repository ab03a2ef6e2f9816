/* Points are ranked by their smoothed score over all cells. Each cell is smoothed too, to check the guard. */
#include "tuner/rank.h"

#include <math.h>

#include "tuner/smooth.h"

/* A smaller lead than this is a rounding error, and does not beat the default. */
#define TIE 1e-9

/* Scores that span this much may have a sudden drop between neighbours. */
#define CLIFF_SCORE 0.15

/*
 * With such scores, a point is left out of the smoothing if it is this far below the best, both in score and in units
 * of the noise.
 */
#define FAR_SCORE 0.1
#define FAR_NOISES 2.0

double tuner_merit(const TunerEstimate *estimate, double optimism)
{
    return estimate->excess > 0 ? -estimate->excess : estimate->gain + optimism * estimate->uncertainty;
}

bool tuner_acceptable(const TunerEstimate *estimate)
{
    return estimate->eligible && estimate->excess == 0;
}

static void guard_cells(TunerArena **arena, const TunerPlan *plan, TunerRanking *ranking)
{
    int n = tuner_points(&plan->grid), default_point = tuner_default_point(&plan->grid);
    double margin = tuner_score_margin(plan);

    for (int cell = 0; cell < plan->cells; cell++) {
        const double *score = tuner_smooth(arena, &plan->grid, &ranking->samples, cell).score;

        for (int point = 0; point < n; point++)
            ranking->points[point].excess =
                fmax(ranking->points[point].excess, score[default_point] - score[point] - margin);
    }
}

static TunerSamples select_contenders(TunerArena **arena, const TunerSamples *samples, const TunerSmooth *smooth)
{
    TunerSamples kept = {.items = TUNER_NEW(arena, TunerSample, samples->count)};
    double best = -INFINITY, worst = INFINITY;

    for (int i = 0; i < samples->count; i++) {
        best = fmax(best, smooth->score[samples->items[i].point]);
        worst = fmin(worst, smooth->score[samples->items[i].point]);
    }
    if (best - worst < CLIFF_SCORE)
        return *samples;
    for (int i = 0, group = -1; i < samples->count; i++) {
        TunerSample sample = samples->items[i];
        /* Smoothing blurs a sudden drop, so a point's own samples count as much as its smoothed score. */
        double height = smooth->score[sample.point] + smooth->miss[sample.point] / 2;

        if (best - height > fmax(FAR_SCORE, FAR_NOISES * smooth->noise))
            continue;
        kept.n_groups += sample.group != group;
        group = sample.group;
        sample.group = kept.n_groups - 1;
        kept.items[kept.count++] = sample;
    }
    return kept;
}

/*
 * Very slow points would lower the smoothed scores of their fast neighbours, so the rest are smoothed again without
 * them.
 */
static TunerSmooth smooth_objective(TunerArena **arena, const TunerGrid *grid, const TunerSamples *samples)
{
    TunerSmooth whole = tuner_smooth(arena, grid, samples, TUNER_ALL_CELLS);
    TunerSamples contenders = select_contenders(arena, samples, &whole);

    if (contenders.count == samples->count)
        return whole;

    TunerSmooth top = tuner_smooth(arena, grid, &contenders, TUNER_ALL_CELLS);
    double shift = 0;

    for (int i = 0; i < contenders.count; i++)
        shift += (whole.score[contenders.items[i].point] - top.score[contenders.items[i].point]) / contenders.count;
    for (int i = 0; i < contenders.count; i++) {
        int point = contenders.items[i].point;

        whole.score[point] = top.score[point] + shift;
        whole.uncertainty[point] = top.uncertainty[point];
    }
    return whole;
}

TunerRanking tuner_rank(TunerArena **arena, const TunerSearch *search)
{
    const TunerPlan *plan = &search->plan;
    int n = tuner_points(&plan->grid), default_point = tuner_default_point(&plan->grid);
    TunerRanking ranking = {tuner_samples(arena, search, false), TUNER_NEW(arena, TunerEstimate, n), TUNER_NO_POINT};
    TunerSmooth smooth = smooth_objective(arena, &plan->grid, &ranking.samples);

    for (int point = 0; point < n; point++)
        ranking.points[point] = (TunerEstimate){.gain = smooth.score[point] - smooth.score[default_point],
                                                .uncertainty = smooth.uncertainty[point]};
    for (int i = 0; i < ranking.samples.count; i++) {
        int point = ranking.samples.items[i].point;

        ranking.points[point].eligible = tuner_drop(search, point) != TUNER_DROPPED_IN_SEARCH;
    }
    if (ranking.points[default_point].eligible) {
        ranking.winner = default_point;
        /* With one cell, whatever beats the default keeps the guard. */
        if (plan->cells > 1)
            guard_cells(arena, plan, &ranking);
    }
    for (int point = 0; point < n; point++) {
        double best = ranking.winner >= 0 ? tuner_merit(&ranking.points[ranking.winner], 0) : -INFINITY;

        if (ranking.points[point].eligible && tuner_merit(&ranking.points[point], 0) > best + TIE)
            ranking.winner = point;
    }
    return ranking;
}
