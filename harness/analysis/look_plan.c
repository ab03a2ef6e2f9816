#include "harness/analysis/look_plan.h"

#include <math.h>

#include "harness/model/method.h"

#define MORE_LOOKS 3

static bool is_long(const Experiment *experiment, const Cell *cell)
{
    return cell && experiment_has_method(experiment, cell) &&
           experiment_method(experiment, cell).duration >= LONG_TRIAL;
}

LookPlan look_plan_first(const Experiment *experiment, const Cell *cell)
{
    const Matrix *matrix = experiment->matrix;
    const GArray *stored = experiment->looks;
    LookPlan plan = {.looks.count = (int)MIN(stored->len, STATS_MAX_LOOKS), .precision = matrix->blocks.precision};

    for (int i = 0; i < plan.looks.count; i++)
        plan.limit = plan.looks.blocks[i] = g_array_index(stored, int, i);
    if (!plan.looks.count || !matrix->blocks.max || matrix->before_turns)
        return plan;
    plan.limit = MAX(is_long(experiment, cell) ? matrix->blocks.max_long : matrix->blocks.max, 1);
    plan.looks = stats_looks_extendable(0, plan.limit);
    return plan;
}

LookPlan look_plan(const Experiment *experiment, const Cell *cell)
{
    const char *detail = experiment_cell_decision(experiment, cell, DECISION_EXTENSION);
    LookPlan plan = look_plan_first(experiment, cell);

    if (!detail)
        return plan;
    plan.extended = true;
    plan.after = decision_number(detail, "after");
    plan.limit = decision_number(detail, "limit");
    plan.precision = decision_number(detail, "precision_ppm") / 1e6;
    plan.trials = decision_number(detail, "trials");
    if (plan.after)
        plan.looks = stats_looks_extendable(plan.after, MAX(decision_number(detail, "planned"), 1));
    return plan;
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
    LookPlan plan = look_plan(experiment, cell);

    /* A look with no more blocks than the cell has had would be wasted. */
    if (!plan.looks.planned) {
        plan.after = MAX(blocks, 1);
        plan.looks = stats_looks_extendable(
            plan.after, MAX(4 * blocks, is_long(experiment, cell) ? DEFAULT_MAX_LONG : DEFAULT_MAX));
    }
    int limit = blocks;

    plan.limit = G_MAXINT;
    for (int i = 0; i < MORE_LOOKS; i++)
        limit = MAX(limit, look_plan_next(&plan, limit));
    plan.limit = MAX(limit, plan.after + plan.looks.blocks[plan.looks.planned - 1]);
    plan.extended = true;
    plan.trials = 0;
    return plan;
}

void look_plan_decide(Experiment *experiment, const Cell *cell, const LookPlan *plan)
{
    g_autofree char *detail = g_strdup_printf("after=%d planned=%d limit=%d precision_ppm=%ld trials=%d", plan->after,
                                              plan->looks.blocks[plan->looks.planned - 1], plan->limit,
                                              lround(1e6 * plan->precision), plan->trials);

    experiment_decide_cell(experiment, cell, DECISION_EXTENSION, detail);
}
