#include "harness/model/look_plan.h"

#include <string.h>

#include "harness/model/method.h"

#define MORE_LOOKS 3

static void set_looks(LookPlan *plan, StatsLooks looks)
{
    plan->looks = looks;
    for (int i = 0; i < looks.count; i++)
        plan->shares[i] = stats_look_share(&looks, i);
}

const LookPlan *look_plan_new(const Experiment *experiment, bool long_trials)
{
    const Blocks *blocks = &experiment->matrix->blocks;
    LookPlan *plan = ARENA_NEW(experiment->arena, LookPlan, 1);

    if (blocks->max) {
        plan->limit = MAX(long_trials ? blocks->max_long : blocks->max, 1);
        set_looks(plan, stats_looks_extendable(0, plan->limit));
    } else {
        plan->limit = blocks->count;
        set_looks(plan, stats_looks_fixed(plan->limit));
    }
    return plan;
}

const LookPlan *look_plan(const Cell *cell)
{
    if (cell->extended_looks)
        return cell->extended_looks;
    return cell->first_looks;
}

const LookPlan *look_plan_extended(const Experiment *experiment, const char *host)
{
    const LookPlan *latest = NULL;

    EACH (Cell, cell, experiment->cells) {
        const LookPlan *plan = cell->extended_looks;

        if (plan && strcmp(cell->host, host) == 0 && (!latest || plan->number > latest->number))
            latest = plan;
    }
    return latest;
}

double look_plan_level(const LookPlan *plan, int look, int comparisons)
{
    return stats_share_level(plan->shares[look], comparisons);
}

int look_plan_next(const LookPlan *plan, int blocks)
{
    for (int i = 0; i < plan->looks.count; i++) {
        int at = plan->after + plan->looks.blocks[i];

        if (at > blocks)
            return at <= plan->limit ? at : 0;
    }
    return 0;
}

LookPlan look_plan_extend(const Experiment *experiment, const Cell *cell, int blocks)
{
    LookPlan plan = *look_plan(cell);

    /* A look with no more blocks than the cell has had would be wasted. */
    if (!plan.looks.planned) {
        bool long_trials =
            experiment_has_method(experiment, cell) && experiment_method(experiment, cell).duration >= LONG_TRIAL;

        plan.after = MAX(blocks, 1);
        set_looks(&plan,
                  stats_looks_extendable(plan.after, MAX(4 * blocks, long_trials ? DEFAULT_MAX_LONG : DEFAULT_MAX)));
    }
    int limit = blocks;

    plan.limit = G_MAXINT;
    for (int i = 0; i < MORE_LOOKS; i++)
        limit = MAX(limit, look_plan_next(&plan, limit));
    plan.limit = MAX(limit, plan.after + plan.looks.blocks[plan.looks.planned - 1]);
    plan.trials = 0;
    return plan;
}
