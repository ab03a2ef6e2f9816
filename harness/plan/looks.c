/* Compares all the variants, and stops a cell at the first look that settles it. */
#include "harness/analysis/comparison.h"
#include "harness/plan/budget.h"
#include "harness/plan/round.h"

/* Takes each open cell to its next look, going round the cells. Fixed blocks are a plan with one look. */
static PlannerStep extend(Round *next)
{
    const Experiment *experiment = next->experiment;
    const TrialIndex *index = trial_index_new(next->arena, experiment);
    int *targets = ARENA_NEW(next->arena, int, list_length(experiment->cells)), most = 0;
    int left = planner_allowance(experiment, next->host) - budget_spent(experiment, next->host->name).trials;
    bool extending = look_plan_extended(experiment, next->host->name);

    EACH (Cell, cell, next->cells) {
        const LookPlan *plan = look_plan(cell);
        int have = trial_index_done(index, cell), more = look_plan_next(plan, have) - have;
        int cost = more * list_length(experiment->variants);

        if (more <= 0 || extending != (plan->number > 0) ||
            (have > 0 && (cost > left || cell_is_settled(index, cell, plan))))
            continue;
        targets[cell->index] = next->blocks[cell->index] + more;
        left -= cost;
        most = MAX(most, more);
    }
    for (int group = 0; group < most; group++) {
        EACH (Cell, cell, next->cells) {
            if (next->blocks[cell->index] < targets[cell->index])
                round_add_whole_block(next, cell, BLOCK_MEASURE, group);
        }
    }
    return most > 0 ? PLANNER_ADDED : PLANNER_DONE;
}

static bool applies(const Experiment *experiment)
{
    return !experiment_is_tuning(experiment);
}

static void count_trials(const Experiment *experiment, int cells, int *least, int *most)
{
    const GArray *looks = experiment->looks;
    int block = cells * list_length(experiment->variants);
    int first = block * g_array_index(looks, int, 0), last = block * g_array_index(looks, int, looks->len - 1);

    *least += first;
    *most += MAX(MIN(last, budget_first_allowance(experiment)), first);
}

const Planner looks_planner = {BLOCK_MEASURE, applies, extend, count_trials};
