/*
 * Classes each point against the winner. The trials that chose the winner overstate it, so a claim of "worse" that uses
 * them is corrected for all ordered pairs of points. Any other claim is corrected only for the winner's own
 * comparisons.
 */
#include <math.h>

#include "tuner/host.h"

typedef struct {
    double own, all_pairs;
} Critical;

/* Whether confirmation rejected the winner. Then a point that is close to it is not in the best set. */
static bool winner_failed(const TunerHost *host)
{
    const TunerGain *gain = &host->result->gain;

    return gain->guard == TUNER_GUARD_BROKEN ||
           stats_verdict(gain->over_default, 0, host->search->plan.lower_is_better) == STATS_SLOWER;
}

static TunerStanding standing(const TunerHost *host, int point, int trials, Critical critical)
{
    int winner = host->ranking.winner;
    bool is_default = point == tuner_default_point(&host->search->plan.grid);

    if (tuner_drop(host->search, point) != TUNER_LIVE)
        return TUNER_DROPPED;
    if (winner == TUNER_NO_POINT)
        return TUNER_NOT_MEASURED_ENOUGH;
    if (point == winner)
        return winner_failed(host) ? TUNER_WORSE : TUNER_WITHIN_MARGIN;

    TunerComparison comparison = tuner_compare(host, point, winner);
    double loss = -comparison.difference.mean, error = comparison.difference.error;
    /* Most points are measured once. On a host that is seen to stall, that one trial may have been a stall too. */
    double stall = host->fit.stall * host->search->plan.cells / fmax(trials, 1);

    if (loss + stall + critical.own * error < tuner_score_margin(&host->search->plan) &&
        tuner_acceptable(&host->ranking.points[point]) && (is_default || !winner_failed(host)))
        return TUNER_WITHIN_MARGIN;
    /* Only confirmation decides whether the winner beats the default. */
    if (host->result->keep_default && is_default)
        return TUNER_NOT_MEASURED_ENOUGH;
    /* It must be worse without its worst trial too, which may have been disturbed. */
    if (loss - fmax(stall, host->fit.drag[point]) >
        (comparison.favours_base ? critical.all_pairs : critical.own) * error)
        return TUNER_WORSE;
    return TUNER_NOT_MEASURED_ENOUGH;
}

void tuner_judge_points(TunerArena **memory, const TunerHost *host)
{
    const TunerSearch *search = host->search;
    const TunerEstimate *estimates = host->ranking.points;
    int n = host->fit.n;
    bool has_default = estimates[tuner_default_point(&search->plan.grid)].eligible;
    Critical critical = {tuner_fit_critical(&host->fit, n - 1), tuner_fit_critical(&host->fit, n * (n - 1))};
    TunerPointResult *points = TUNER_NEW(memory, TunerPointResult, n);

    for (size_t i = 0; i < search->n_trials; i++)
        if (search->trials[i].point >= 0 && tuner_trial_has_value(&search->trials[i]))
            points[search->trials[i].point].trials++;
    for (int point = 0; point < n; point++) {
        StatsEstimate gain = {has_default && estimates[point].eligible ? estimates[point].gain : NAN, NAN, 0};

        points[point].standing = standing(host, point, points[point].trials, critical);
        points[point].change = tuner_change(&search->plan, gain, 0.95).change;
        points[point].slows_cell = estimates[point].eligible && estimates[point].excess > 0;
    }
    host->result->points = points;
}
