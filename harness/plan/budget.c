#include "harness/plan/budget.h"

#include <math.h>
#include <string.h>

#include "harness/base/units.h"
#include "harness/load/kind.h"
#include "harness/model/look_plan.h"
#include "harness/plan/planner.h"

/* Guesses in seconds, until the host has shown better. */
#define TRIAL_OVERHEAD 1.0
#define POINT_BUILD_SECONDS 5.0

static bool on_host(const Experiment *experiment, int machine, const char *host)
{
    return strcmp(((Machine *)list_at(experiment->machines, machine))->host, host) == 0;
}

Spent budget_spent(const Experiment *experiment, const char *host)
{
    Spent spent = {0};

    EACH (Trial, trial, experiment->trials) {
        if (on_host(experiment, trial->machine, host) && !trial_is_unasked(experiment, trial)) {
            spent.trials++;
            spent.trial_seconds += trial->seconds;
        }
    }
    EACH (Build, build, experiment->builds) {
        bool quick = build->status == BUILD_INCREMENTAL;

        if (on_host(experiment, build->machine, host)) {
            spent.builds++;
            spent.build_seconds += build->seconds;
            spent.longest_build_seconds = fmax(spent.longest_build_seconds, build->seconds);
            spent.quick_builds += quick;
            spent.quick_build_seconds += quick ? build->seconds : 0;
        }
    }
    return spent;
}

double planner_trial_seconds(const Experiment *experiment, const char *host)
{
    Spent spent = host ? budget_spent(experiment, host) : (Spent){0};

    return spent.trials ? fmax(spent.trial_seconds / spent.trials, 0.001)
                        : method_guess_seconds(experiment->matrix, false) + TRIAL_OVERHEAD;
}

double budget_quick_build_seconds(Spent spent)
{
    return spent.quick_builds ? spent.quick_build_seconds / spent.quick_builds : POINT_BUILD_SECONDS;
}

Budget budget_of(const Experiment *experiment)
{
    Budget budget;

    budget_parse(experiment_is_tuning(experiment) ? experiment->matrix->tune.budget : experiment->matrix->blocks.budget,
                 &budget);
    return budget;
}

int budget_allowance(const Experiment *experiment, const Host *host)
{
    Budget budget = budget_of(experiment);
    Spent spent = budget_spent(experiment, host->name);
    bool rebuilds = false;

    if (budget.seconds <= 0)
        return budget.trials ? budget.trials : G_MAXINT;
    EACH (Constant, axis, experiment->axes)
        rebuilds |= !axis->setting;

    double each = budget_quick_build_seconds(spent);
    double to_build = rebuilds ? each * MAX(list_length(experiment->variants) - spent.builds, 0) : 0;
    double left = budget.seconds * host->urls->len - spent.trial_seconds - spent.build_seconds - to_build;

    return spent.trials + (int)CLAMP(left / planner_trial_seconds(experiment, host->name), 0, MAX_BUDGET);
}

int planner_allowance(const Experiment *experiment, const Host *host)
{
    const LookPlan *extended = look_plan_extended(experiment, host->name);

    if (!extended)
        return budget_allowance(experiment, host);
    return extended->trials ? extended->trials : G_MAXINT;
}

bool planner_check_budget(const Experiment *experiment, int cells, GError **error)
{
    const Matrix *matrix = experiment->matrix;
    Budget budget = budget_of(experiment);
    guint pool = G_MAXUINT;
    int least, most;

    planner_trials(experiment, cells, &least, &most);
    EACH (Host, host, matrix->hosts)
        pool = MIN(pool, host->urls->len);
    double seconds = least * method_guess_seconds(matrix, true) / pool;

    if ((!budget.trials || budget.trials >= least) && (budget.seconds <= 0 || budget.seconds >= seconds))
        return true;
    return error_set(error, ERROR_INPUT,
                     "a budget of %s is too small\ndetail: %s takes %d trials, or %s without builds.\nhint: Raise the "
                     "budget, or take fewer cells or values.",
                     experiment_is_tuning(experiment) ? matrix->tune.budget : matrix->blocks.budget,
                     experiment_is_tuning(experiment) ? "To measure each point once, and to confirm,"
                                                      : "The first look",
                     least, format_duration(seconds).text);
}

int budget_first_allowance(const Experiment *experiment)
{
    Budget budget = budget_of(experiment);

    if (budget.seconds > 0)
        return (int)MIN(budget.seconds / planner_trial_seconds(experiment, NULL), MAX_BUDGET);
    return budget.trials ? budget.trials : G_MAXINT;
}
