/*
 * Each point against the winner. The winner was picked for looking best, so the trials that picked it flatter it. A
 * claim of "worse" that rests on them must hold up among all ordered pairs of points, whichever of them had won. For
 * any other claim the winner's own comparisons are enough.
 */
#include <math.h>

#include "tuner/host.h"

typedef struct {
    double own, all_pairs;
} Critical;

static TunerStanding standing(const TunerHost *host, int point, Critical critical)
{
    int winner = host->ranking.winner;

    if (tuner_drop(host->search, point) != TUNER_LIVE)
        return TUNER_DROPPED;
    if (winner == TUNER_NO_POINT)
        return TUNER_NOT_MEASURED_ENOUGH;
    if (point == winner)
        return host->result->gain.guard == TUNER_GUARD_BROKEN ? TUNER_WORSE : TUNER_WITHIN_MARGIN;

    TunerComparison comparison = tuner_compare(host, point, winner);
    double loss = -comparison.difference.mean, error = comparison.difference.error;

    if (loss + critical.own * error < tuner_score_margin(&host->search->plan) &&
        tuner_acceptable(&host->ranking.points[point]))
        return TUNER_WITHIN_MARGIN;
    /* Whether the winner beats the default is for confirmation alone to say. */
    if (host->result->keep_default && point == host->result->recommended)
        return TUNER_NOT_MEASURED_ENOUGH;
    if (loss > (comparison.flatters_base ? critical.all_pairs : critical.own) * error)
        return TUNER_WORSE;
    return TUNER_NOT_MEASURED_ENOUGH;
}

void tuner_judge_points(TunerArena **memory, const TunerHost *host)
{
    const TunerSearch *search = host->search;
    const TunerBelief *beliefs = host->ranking.points;
    int n = host->fit.n;
    bool has_default = beliefs[tuner_default_point(&search->plan.grid)].eligible;
    Critical critical = {tuner_fit_critical(&host->fit, n - 1), tuner_fit_critical(&host->fit, n * (n - 1))};
    TunerPointResult *points = TUNER_NEW(memory, TunerPointResult, n);

    for (int point = 0; point < n; point++) {
        StatsEstimate gain = {has_default && beliefs[point].eligible ? beliefs[point].gain : NAN, NAN, 0};

        points[point].standing = standing(host, point, critical);
        points[point].change = tuner_change(&search->plan, gain, 0.95).change;
        points[point].slows_cell = beliefs[point].eligible && beliefs[point].excess > 0;
    }
    for (size_t i = 0; i < search->n_trials; i++)
        if (search->trials[i].point >= 0 && tuner_trial_has_value(&search->trials[i]))
            points[search->trials[i].point].trials++;
    host->result->points = points;
}
