/* Searches a grid of constants, in the rounds that the tuner asks for. */
#include "harness/analysis/tuning.h"
#include "harness/plan/budget.h"
#include "harness/plan/round.h"
#include "stats/order.h"

static bool add_search_round(Round *next)
{
    Experiment *experiment = next->experiment;
    TunerSearch search = tuning_search(next->arena, experiment, next->host->name);

    if (budget_of(experiment).seconds > 0) {
        search.plan.budget = MAX(budget_allowance(experiment, next->host), tuner_minimum_budget(&search.plan));
        experiment_add_decision(experiment, next->host->name, DECISION_BUDGET,
                                arena_printf(next->arena, "%d", search.plan.budget));
    }
    TunerRound round = tuner_next_round(&search);
    bool added = round.n_groups > 0;

    next->positions =
        ARENA_NEW(next->arena, int, (size_t)experiment->cells->len * experiment->variants->len * STATS_ORDER_MAX);
    EACH (Block, block, experiment->blocks)
        round_count_positions(next, block);
    for (int i = 0; i < round.n_groups; i++)
        round_add_group(next, BLOCK_MEASURE, i, round.groups[i].points, round.groups[i].n_points);
    tuner_round_clear(&round);
    return added;
}

static PlannerStep extend(Round *next)
{
    if (experiment_decision(next->experiment, next->host->name, DECISION_SEARCHED))
        return PLANNER_DONE;
    if (add_search_round(next))
        return PLANNER_ADDED;
    experiment_add_decision(next->experiment, next->host->name, DECISION_SEARCHED, "");
    return PLANNER_DONE;
}

/* The tuner's budget covers the confirmation too. */
static void count_trials(const Experiment *experiment, int cells, int *least, int *most)
{
    TunerPlan plan = tuning_plan(experiment, NULL, cells);
    int minimum = tuner_minimum_budget(&plan);

    *least += minimum;
    *most += MAX(budget_of(experiment).seconds > 0 ? budget_first_allowance(experiment) : plan.budget, minimum);
}

const Planner race_planner = {BLOCK_MEASURE, experiment_is_tuning, extend, count_trials};
