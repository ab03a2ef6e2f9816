/*
 * Round 0 measures every point. After it a grid repeats that, and a race halves its field in each round. Every cut is
 * made afresh from all points, so one that was cut by bad luck comes back when its neighbours do well.
 */
#include "tuner/search.h"

#include <limits.h>
#include <math.h>
#include <stdlib.h>

#include "tuner/deal.h"
#include "tuner/number.h"
#include "tuner/rank.h"

#define RACE_CUTS 4
#define FINALISTS 3

/* A large budget buys more passes in round 0, up to this share of it. */
#define FIRST_ROUND_SHARE 0.45

/* In a cut, a point is given the benefit of this many standard errors. */
#define OPTIMISM 1.0

/* A round in the making. Trials are counted for one cell. */
typedef struct {
    const TunerSearch *search;
    TunerArena *arena;
    StatsRandom random;
    TunerRound round;
    int left;   /* of the search's budget */
    int *room;  /* for each point, the trials that it may still have */
    int *field; /* the points in the running */
    int n_field;
} Draft;

typedef struct {
    int point;
    double merit;
} Entrant;

static void drop_exhausted(Draft *draft)
{
    int kept = 0;

    for (int i = 0; i < draft->n_field; i++)
        if (draft->room[draft->field[i]] > 0)
            draft->field[kept++] = draft->field[i];
    draft->n_field = kept;
}

static void open_field(Draft *draft)
{
    const TunerSearch *search = draft->search;

    draft->n_field = tuner_points(&search->plan.grid);
    draft->field = TUNER_NEW(&draft->arena, int, draft->n_field);
    draft->room = TUNER_NEW(&draft->arena, int, draft->n_field);
    for (int point = 0; point < draft->n_field; point++) {
        draft->field[point] = point;
        if (tuner_drop(search, point) == TUNER_LIVE)
            draft->room[point] = search->limits ? search->limits[point] : INT_MAX;
    }
    for (size_t i = 0; i < search->n_trials; i++)
        if (!search->trials[i].confirmation && search->trials[i].cell == 0)
            draft->room[search->trials[i].point]--;
    drop_exhausted(draft);
}

/* Adds a pass over the whole field, if it fits. */
static bool add_pass(Draft *draft, int reference)
{
    const TunerPlan *plan = &draft->search->plan;
    int cost = reference == TUNER_NO_POINT ? draft->n_field : tuner_pass_trials(plan, draft->n_field);

    if (draft->n_field == 0 || cost > draft->left)
        return false;
    tuner_deal(&draft->round, &plan->grid, draft->field, draft->n_field, reference, &draft->random);
    draft->left -= cost;
    if (reference != TUNER_NO_POINT)
        draft->room[reference] -= cost - draft->n_field;
    for (int i = 0; i < draft->n_field; i++)
        draft->room[draft->field[i]]--;
    drop_exhausted(draft);
    return true;
}

static void add_passes(Draft *draft, int passes)
{
    while (passes > 0 && add_pass(draft, TUNER_NO_POINT))
        passes--;
}

/* The point that ties the first pass's groups together. Later groups overlap those, and need none. */
static int pick_reference(const Draft *draft)
{
    const TunerPlan *plan = &draft->search->plan;
    int groups = tuner_pass_trials(plan, draft->n_field) - draft->n_field + 1;
    int n = tuner_points(&plan->grid), standard = tuner_default_point(&plan->grid);

    for (int i = 0; groups > 1 && i < n; i++)
        if (draft->room[(standard + i) % n] >= groups)
            return (standard + i) % n;
    return TUNER_NO_POINT;
}

static void draft_first(Draft *draft)
{
    int passes = (int)(FIRST_ROUND_SHARE * draft->left / tuner_max(draft->n_field, 1));

    if (add_pass(draft, pick_reference(draft)) && draft->search->plan.strategy == TUNER_RACE)
        add_passes(draft, passes - 1);
}

static int compare_entrants(const void *left, const void *right)
{
    const Entrant *a = left, *b = right;

    if (a->merit != b->merit)
        return a->merit > b->merit ? -1 : 1;
    return a->point - b->point;
}

static void cut_field(Draft *draft, int keep)
{
    const TunerPlan *plan = &draft->search->plan;
    TunerRanking ranking = tuner_rank(&draft->arena, draft->search);
    Entrant *entrants = TUNER_NEW(&draft->arena, Entrant, draft->n_field);

    for (int i = 0; i < draft->n_field; i++) {
        int point = draft->field[i];
        /* The guard is judged against the default, so it has to stay in. */
        bool needed = plan->cells > 1 && point == tuner_default_point(&plan->grid);

        entrants[i] = (Entrant){point, needed ? INFINITY : tuner_merit(&ranking.points[point], OPTIMISM)};
    }
    qsort(entrants, (size_t)draft->n_field, sizeof(*entrants), compare_entrants);
    draft->n_field = tuner_min(keep, draft->n_field);
    for (int i = 0; i < draft->n_field; i++)
        draft->field[i] = entrants[i].point;
}

static void draft_cut(Draft *draft, int cut)
{
    const TunerPlan *plan = &draft->search->plan;
    int finalists = FINALISTS + (plan->cells > 1);
    int share = tuner_max(draft->left / (RACE_CUTS - cut), tuner_min(finalists, draft->left));
    int keep = tuner_max(tuner_max(tuner_points(&plan->grid) / 5, 8) >> cut, finalists);

    if (share < 2 || draft->n_field < 2)
        return;

    int passes = tuner_max(share / tuner_min(keep, draft->n_field), 1);

    cut_field(draft, share / passes);
    add_passes(draft, passes);
}

TunerRound tuner_next_round(const TunerSearch *search)
{
    const TunerPlan *plan = &search->plan;
    int allowed = tuner_split(plan).search_trials;
    Draft draft = {
        .search = search,
        .random = stats_random(plan->seed, (uint64_t)search->rounds),
        .left = (allowed - tuner_trials_spent(search, false)) / plan->cells,
    };

    open_field(&draft);
    if (search->rounds == 0)
        draft_first(&draft);
    else if (plan->strategy == TUNER_RACE && search->rounds <= RACE_CUTS)
        draft_cut(&draft, search->rounds - 1);
    /* Counting rounds too ends a grid whose trials keep going missing. */
    else if (plan->strategy == TUNER_GRID && (search->rounds + 1) * draft.n_field <= allowed / plan->cells)
        add_passes(&draft, 1);
    tuner_arena_free(draft.arena);
    return draft.round;
}
