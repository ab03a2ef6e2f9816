/* Budgets are worked out for one cell, since every group runs in every cell. */
#include "tuner/plan.h"

#include <math.h>

#include "tuner/number.h"

/* The fewest trials of a race after its first pass: three finalists, twice each. */
#define LEAST_RACE 6

int tuner_group_size(const TunerPlan *plan)
{
    return plan->max_group ? tuner_min(plan->max_group, TUNER_MAX_GROUP) : TUNER_MAX_GROUP;
}

int tuner_pass_trials(const TunerPlan *plan, int points)
{
    if (plan->unblocked || points <= tuner_group_size(plan))
        return points;
    return points - 1 + (points - 2) / (tuner_group_size(plan) - 1) + 1;
}

static int confirm_points(const TunerPlan *plan)
{
    int candidates = plan->hosts + (plan->hosts > 1);

    return tuner_min(candidates + 1, tuner_points(&plan->grid)) + plan->with_master;
}

static int least_search(const TunerPlan *plan)
{
    int points = tuner_points(&plan->grid);

    return tuner_pass_trials(plan, points) + (plan->strategy == TUNER_RACE ? tuner_min(points, LEAST_RACE) : 0);
}

/* The share of the budget that goes to confirmation. It is larger with short trials, or few points to search. */
static double confirm_share(const TunerPlan *plan)
{
    return fmax(plan->short_trials ? 0.5 : 0.2, 4.0 / (4 + tuner_points(&plan->grid)));
}

static int blocks_within(const TunerPlan *plan, double trials)
{
    int most = plan->short_trials ? TUNER_MAX_SHORT_BLOCKS : TUNER_MAX_BLOCKS;

    if (plan->confirm_blocks > 0)
        return plan->confirm_blocks;
    return (int)fmax(TUNER_MIN_BLOCKS, fmin(trials / confirm_points(plan), most));
}

int tuner_minimum_budget(const TunerPlan *plan)
{
    return plan->cells * (least_search(plan) + blocks_within(plan, 0) * confirm_points(plan));
}

int tuner_default_budget(const TunerPlan *plan)
{
    int points = tuner_points(&plan->grid), passes = plan->strategy == TUNER_RACE ? 3 : 4;
    int search = tuner_pass_trials(plan, points) + tuner_max((passes - 1) * points, tuner_min(5 * points, 50));
    double share = confirm_share(plan);

    return plan->cells * (search + blocks_within(plan, search * share / (1 - share)) * confirm_points(plan));
}

TunerSplit tuner_split(const TunerPlan *plan)
{
    int trials = plan->budget / plan->cells;
    int blocks = blocks_within(plan, fmin(trials * confirm_share(plan), trials - least_search(plan)));
    int confirm = blocks * confirm_points(plan);

    return (TunerSplit){tuner_max(trials - confirm, 0) * plan->cells, confirm * plan->cells, blocks};
}
