/* Chooses what confirmation measures, from the searches' trials alone. */
#include <math.h>

#include "tuner/confirm.h"
#include "tuner/number.h"

static double worst_loss(const TunerRanking *rankings, int n_hosts, int point)
{
    double worst = 0;

    for (int host = 0; host < n_hosts; host++) {
        const TunerRanking *ranking = &rankings[host];

        if (ranking->winner == TUNER_NO_POINT)
            continue;
        if (!tuner_acceptable(&ranking->points[point]))
            return INFINITY;
        worst = fmax(worst, ranking->points[ranking->winner].gain - ranking->points[point].gain);
    }
    return worst;
}

void tuner_mark_candidates(const TunerGrid *grid, const TunerRanking *rankings, int n_hosts, bool *marked)
{
    int n = tuner_points(grid), portable = tuner_default_point(grid);
    double least = worst_loss(rankings, n_hosts, portable);

    marked[portable] = true;
    for (int point = 0; n_hosts > 1 && point < n; point++) {
        double loss = worst_loss(rankings, n_hosts, point);

        if (loss < least) {
            least = loss;
            portable = point;
        }
    }
    marked[portable] = true;
    for (int host = 0; host < n_hosts; host++)
        if (rankings[host].winner != TUNER_NO_POINT)
            marked[rankings[host].winner] = true;
}

int tuner_confirm_points(const TunerSearch *hosts, int n_hosts, int *points)
{
    TunerArena *arena = NULL;
    TunerRanking *rankings = TUNER_NEW(&arena, TunerRanking, n_hosts);
    bool marked[TUNER_MAX_POINTS] = {0};
    int count = 0;

    for (int host = 0; host < n_hosts; host++)
        rankings[host] = tuner_rank(&arena, &hosts[host]);
    tuner_mark_candidates(&hosts[0].plan.grid, rankings, n_hosts, marked);
    for (int point = 0; point < TUNER_MAX_POINTS; point++)
        if (marked[point])
            points[count++] = point;
    tuner_arena_free(arena);
    return count;
}

int tuner_confirm_blocks(const TunerSearch *search)
{
    TunerSplit split = tuner_split(&search->plan);
    int left = search->plan.budget - tuner_trials_spent(search, false);
    int affordable = left / (split.confirm_trials / split.confirm_blocks);

    if (search->plan.confirm_blocks > 0)
        return search->plan.confirm_blocks;
    return tuner_max(tuner_min(split.confirm_blocks, affordable), TUNER_MIN_BLOCKS);
}
