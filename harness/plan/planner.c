#include "harness/plan/planner.h"

#include <math.h>
#include <string.h>

#include "harness/analysis/tuning.h"
#include "harness/model/look_plan.h"
#include "harness/plan/round.h"

extern const Planner looks_planner, profile_planner, causes_planner, race_planner, confirm_planner;

/* A host goes through those that apply to the experiment, in this order. */
static const Planner *const planners[] = {&looks_planner, &profile_planner, &causes_planner, &race_planner,
                                          &confirm_planner};

/* The last planner that has added blocks on this host, or the first. Only "extend" goes back to those before it. */
static size_t current_planner(const Round *next)
{
    size_t i = G_N_ELEMENTS(planners) - 1;

    if (look_plan_extended(next->experiment, next->host->name))
        return 0;
    while (i > 0 && !(planners[i]->applies(next->experiment) && next->has[planners[i]->purpose]))
        i--;
    return i;
}

static Round start_round(Arena *arena, Experiment *experiment, const Host *host)
{
    Round next = {experiment, host, arena, tuning_cells(arena, experiment, host->name),
                  .blocks = ARENA_NEW(arena, int, list_length(experiment->cells))};

    EACH (Block, block, experiment->blocks) {
        next.blocks[block->cell]++;
        if (strcmp(((Cell *)list_at(experiment->cells, block->cell))->host, host->name) == 0) {
            next.number = MAX(next.number, block->round + 1);
            next.has[block->purpose] = true;
        }
    }
    return next;
}

int planner_explain(Experiment *experiment, const Cell *cell, const Variant *variant)
{
    g_autoptr(Arena) arena = arena_new();
    Round next = start_round(arena, experiment, named_find(experiment->matrix->hosts, cell->host));

    return round_add_explanation(&next, cell, variant, INFINITY);
}

PlannerStep planner_extend(Experiment *experiment, const Host *host)
{
    g_autoptr(Arena) arena = arena_new();
    Round next = start_round(arena, experiment, host);
    PlannerStep step = PLANNER_DONE;

    for (size_t i = current_planner(&next); step == PLANNER_DONE && i < G_N_ELEMENTS(planners); i++) {
        if (planners[i]->applies(experiment))
            step = planners[i]->extend(&next);
    }
    return step;
}

void planner_trials(const Experiment *experiment, int cells, int *least, int *most)
{
    *least = *most = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(planners); i++) {
        if (planners[i]->count_trials && planners[i]->applies(experiment))
            planners[i]->count_trials(experiment, cells, least, most);
    }
}
