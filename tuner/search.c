/*
 * Round 0 measures every point. After it a grid repeats that, and a race keeps half as many points in each round. They
 * are chosen from all points each time, so one that was dropped by bad luck comes back if its neighbours do well.
 */
#include "tuner/search.h"

#include <limits.h>
#include <math.h>
#include <stdlib.h>

#include "tuner/groups.h"
#include "tuner/number.h"
#include "tuner/rank.h"

#define RACE_CUTS 4
#define FINALISTS 3

/* Round 0 repeats its pass over all points for as long as that takes at most this share of the budget. */
#define FIRST_ROUND_SHARE 0.45

/* When points are chosen for a round, each one's gain is raised by this many standard errors. */
#define OPTIMISM 1.0

/* The round that is being planned. Trials are counted for one cell. */
typedef struct {
    const TunerSearch *search;
    TunerArena *arena;
    StatsRandom random;
    TunerRound round;
    int left;  /* of the search's budget */
    int *room; /* for each point, the trials that it may still have */
    int *live; /* the points that are still in */
    int n_live;
} RoundPlan;

typedef struct {
    int point;
    double merit;
} RankedPoint;

static void drop_exhausted(RoundPlan *next)
{
    int kept = 0;

    for (int i = 0; i < next->n_live; i++)
        if (next->room[next->live[i]] > 0)
            next->live[kept++] = next->live[i];
    next->n_live = kept;
}

static void start_with_all_points(RoundPlan *next)
{
    const TunerSearch *search = next->search;

    next->n_live = tuner_points(&search->plan.grid);
    next->live = TUNER_NEW(&next->arena, int, next->n_live);
    next->room = TUNER_NEW(&next->arena, int, next->n_live);
    for (int point = 0; point < next->n_live; point++) {
        next->live[point] = point;
        if (tuner_drop(search, point) == TUNER_LIVE)
            next->room[point] = search->limits ? search->limits[point] : INT_MAX;
    }
    for (size_t i = 0; i < search->n_trials; i++)
        if (!search->trials[i].confirmation && search->trials[i].cell == 0)
            next->room[search->trials[i].point]--;
    drop_exhausted(next);
}

/* Adds one trial of each point that is still in, if the budget allows. */
static bool add_pass(RoundPlan *next, int reference)
{
    const TunerPlan *plan = &next->search->plan;
    int cost = reference == TUNER_NO_POINT ? next->n_live : tuner_pass_trials(plan, next->n_live);

    if (next->n_live == 0 || cost > next->left)
        return false;
    tuner_add_groups(&next->round, plan, next->live, next->n_live, reference, &next->random);
    next->left -= cost;
    if (reference != TUNER_NO_POINT)
        next->room[reference] -= cost - next->n_live;
    for (int i = 0; i < next->n_live; i++)
        next->room[next->live[i]]--;
    drop_exhausted(next);
    return true;
}

static void add_passes(RoundPlan *next, int passes)
{
    while (passes > 0 && add_pass(next, TUNER_NO_POINT))
        passes--;
}

/* The point that is in every group of the first pass, so that those groups can be compared. Later passes need none. */
static int pick_reference(const RoundPlan *next)
{
    const TunerPlan *plan = &next->search->plan;
    int groups = tuner_pass_trials(plan, next->n_live) - next->n_live + 1;
    int n = tuner_points(&plan->grid), default_point = tuner_default_point(&plan->grid);

    for (int i = 0; groups > 1 && i < n; i++)
        if (next->room[(default_point + i) % n] >= groups)
            return (default_point + i) % n;
    return TUNER_NO_POINT;
}

static void plan_first_round(RoundPlan *next)
{
    int passes = (int)(FIRST_ROUND_SHARE * next->left / tuner_max(next->n_live, 1));

    if (add_pass(next, pick_reference(next)) && next->search->plan.strategy == TUNER_RACE)
        add_passes(next, passes - 1);
}

static int compare_ranked(const void *left, const void *right)
{
    const RankedPoint *a = left, *b = right;

    if (a->merit != b->merit)
        return a->merit > b->merit ? -1 : 1;
    return a->point - b->point;
}

static void keep_best(RoundPlan *next, int keep)
{
    const TunerPlan *plan = &next->search->plan;
    TunerRanking ranking = tuner_rank(&next->arena, next->search);
    RankedPoint *ranked = TUNER_NEW(&next->arena, RankedPoint, next->n_live);

    for (int i = 0; i < next->n_live; i++) {
        int point = next->live[i];
        /* The guard is judged against the default, so it has to stay in. */
        bool needed = plan->cells > 1 && point == tuner_default_point(&plan->grid);

        ranked[i] = (RankedPoint){point, needed ? INFINITY : tuner_merit(&ranking.points[point], OPTIMISM)};
    }
    qsort(ranked, (size_t)next->n_live, sizeof(*ranked), compare_ranked);
    next->n_live = tuner_min(keep, next->n_live);
    for (int i = 0; i < next->n_live; i++)
        next->live[i] = ranked[i].point;
}

static void plan_race_round(RoundPlan *next, int cut)
{
    const TunerPlan *plan = &next->search->plan;
    int finalists = FINALISTS + (plan->cells > 1);
    int share = tuner_max(next->left / (RACE_CUTS - cut), tuner_min(finalists, next->left));
    int keep = tuner_max(tuner_max(tuner_points(&plan->grid) / 5, 8) >> cut, finalists);

    if (share < 2 || next->n_live < 2)
        return;

    int passes = tuner_max(share / tuner_min(keep, next->n_live), 1);

    keep_best(next, share / passes);
    add_passes(next, passes);
}

TunerRound tuner_next_round(const TunerSearch *search)
{
    const TunerPlan *plan = &search->plan;
    int allowed = tuner_split(plan).search_trials;
    RoundPlan next = {
        .search = search,
        .random = stats_random(plan->seed, (uint64_t)search->rounds),
        .left = (allowed - tuner_trials_spent(search, false)) / plan->cells,
    };

    start_with_all_points(&next);
    if (search->rounds == 0)
        plan_first_round(&next);
    else if (plan->strategy == TUNER_RACE && search->rounds <= RACE_CUTS)
        plan_race_round(&next, search->rounds - 1);
    /* Rounds are counted as well as trials, so that a grid ends even if its trials are never stored. */
    else if (plan->strategy == TUNER_GRID && (search->rounds + 1) * next.n_live <= allowed / plan->cells)
        add_passes(&next, 1);
    tuner_arena_free(next.arena);
    return next.round;
}

void tuner_round_clear(TunerRound *round)
{
    free(round->groups);
    *round = (TunerRound){0};
}
