#include "harness/model/look_plan.h"

#include <string.h>

void look_plan_set_looks(LookPlan *plan, StatsLooks looks)
{
    plan->looks = looks;
    for (int i = 0; i < looks.count; i++)
        plan->shares[i] = stats_look_share(&looks, i);
}

/* A count mostly repeats so well that one block settles it. A history needs each night's spread between blocks. */
static StatsLooks looks_of_counts(const Experiment *experiment, int limit)
{
    StatsLooks looks = stats_looks_sooner(stats_looks_extendable(0, limit), FEW_COUNTED_BLOCKS);

    return experiment->kind == KIND_NIGHTLY || experiment->kind == KIND_CONFIRM ? looks : stats_looks_sooner(looks, 1);
}

const LookPlan *look_plan_new(const Experiment *experiment, bool long_trials)
{
    const Blocks *blocks = &experiment->matrix->blocks;
    LookPlan *plan = ARENA_NEW(experiment->arena, LookPlan, 1);

    if (blocks->max && matrix_counts(experiment->matrix)) {
        plan->limit = MAX(blocks->max_long, 1);
        look_plan_set_looks(plan, looks_of_counts(experiment, plan->limit));
    } else if (blocks->max) {
        plan->limit = MAX(long_trials ? blocks->max_long : blocks->max, 1);
        look_plan_set_looks(plan, stats_looks_extendable(0, plan->limit));
    } else {
        plan->limit = blocks->count;
        look_plan_set_looks(plan, stats_looks_fixed(plan->limit));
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
