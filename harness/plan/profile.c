/* After a comparison, runs one more block of each cell under perf. A statement gets another for its wait events. */
#include "harness/plan/round.h"

static bool applies(const Experiment *experiment)
{
    return experiment->matrix->profile && !experiment_is_tuning(experiment);
}

static PlannerStep extend(Round *next)
{
    if (next->has[BLOCK_PROFILE])
        return PLANNER_DONE;
    EACH (Cell, cell, next->cells) {
        round_add_whole_block(next, cell, BLOCK_PROFILE, 0);
        if (workload_has_plans(experiment_workload(next->experiment, cell)))
            round_add_whole_block(next, cell, BLOCK_TRACE, 0);
    }
    return PLANNER_ADDED;
}

static void count_trials(const Experiment *experiment, int cells, int *least, int *most)
{
    *least += cells * list_length(experiment->variants);
    *most += cells * list_length(experiment->variants);
}

const Planner profile_planner = {BLOCK_PROFILE, applies, extend, count_trials};
