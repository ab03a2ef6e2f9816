#include "harness/plan/extend.h"

#include "harness/analysis/comparison.h"
#include "harness/base/units.h"
#include "harness/model/method.h"
#include "harness/plan/budget.h"
#include "harness/plan/planner.h"

#define MORE_LOOKS 3

static bool check_extendable(const Experiment *experiment, GError **error)
{
    if (experiment->kind != KIND_COMPARE && experiment->kind != KIND_RUN)
        return error_set(error, ERROR_INPUT, "experiment %s is of kind \"%s\", and only a comparison can be extended",
                         experiment->id, kind_names[experiment->kind]);
    return experiment->state == STATE_FINISHED ||
           error_set(error, ERROR_INPUT, "experiment %s is not finished\nhint: Finish it with \"pgjoust resume %s\".",
                     experiment->id, experiment->id);
}

static int trials_within(const Experiment *experiment, const Cell *cell, Budget budget)
{
    const Host *host = named_find(experiment->matrix->hosts, cell->host);
    double trials = budget.seconds * host->urls->len / planner_trial_seconds(experiment, host->name);

    return budget.trials ? budget.trials : (int)MIN(trials, MAX_BUDGET);
}

/* The plan that goes on from a cell's blocks, for three more looks or to the end of those that were planned. */
static LookPlan next_plan(const Experiment *experiment, const Cell *cell, int blocks)
{
    LookPlan plan = *look_plan(cell);

    /* A look with no more blocks than the cell has had would be wasted. */
    if (!plan.looks.planned) {
        bool long_trials =
            experiment_has_method(experiment, cell) && experiment_method(experiment, cell).duration >= LONG_TRIAL;

        plan.after = MAX(blocks, 1);
        look_plan_set_looks(
            &plan, stats_looks_extendable(plan.after, MAX(4 * blocks, long_trials ? DEFAULT_MAX_LONG : DEFAULT_MAX)));
    }
    int limit = blocks;

    plan.limit = G_MAXINT;
    for (int i = 0; i < MORE_LOOKS; i++)
        limit = MAX(limit, look_plan_next(&plan, limit));
    plan.limit = MAX(limit, plan.after + plan.looks.blocks[plan.looks.planned - 1]);
    plan.trials = 0;
    return plan;
}

int extend_cells(Experiment *experiment, const ExtendRequest *request, GError **error)
{
    Budget budget = request->budget;
    g_autoptr(Arena) arena = arena_new();
    bool limited = budget.trials || budget.seconds > 0;
    int cells = 0, least_cost = 0, number = 1;
    const char *least_host = NULL;

    if (!check_extendable(experiment, error))
        return -1;
    const TrialIndex *index = trial_index_new(arena, experiment);

    EACH (Cell, cell, experiment->cells)
        number = MAX(number, look_plan(cell)->number + 1);
    EACH (Cell, cell, experiment->cells) {
        int have = trial_index_done(index, cell), allowed = trials_within(experiment, cell, budget);
        LookPlan plan = next_plan(experiment, cell, have);

        plan.number = number;
        if (request->precision > 0)
            plan.precision = request->precision;
        if (limited) {
            plan.limit = plan.after + plan.looks.blocks[plan.looks.count - 1];
            plan.trials = budget_spent(experiment, cell->host).trials + allowed;
        }
        int cost = (look_plan_next(&plan, have) - have) * list_length(experiment->variants);

        if (cost <= 0 || cell_is_settled(index, cell, &plan))
            continue;
        if (!limited || cost <= allowed) {
            cell->extended_looks = ARENA_COPY(experiment->arena, plan);
            cells++;
        } else if (!least_host || cost < least_cost) {
            least_cost = cost;
            least_host = cell->host;
        }
    }
    if (cells || !least_host)
        return cells;
    error_set(error, ERROR_INPUT, "the budget is too small\ndetail: The next look takes %d trials, or about %s.",
              least_cost, format_duration(least_cost * planner_trial_seconds(experiment, least_host)).text);
    return -1;
}
