/* The commands that measure: compare, run, tune, calibrate and resume. */
#include "harness/cli/command.h"

#include <string.h>

#include "harness/cli/design.h"
#include "harness/cli/output.h"
#include "harness/cli/stored.h"
#include "harness/plan/planner.h"
#include "harness/runner/runner.h"

/* A gate must not pass a patch that could not be measured. */
static bool check_measured(const Report *report, GError **error)
{
    EACH (Analysis, analysis, report->analyses) {
        EACH (Comparison, comparison, analysis->comparisons) {
            if (comparison->n == 0)
                return error_set(error, ERROR_FAILED, "%s has no result in %s\nhint: See the report's warnings.",
                                 comparison->variant->name, analysis_place(analysis, comparison->cell, true));
        }
    }
    for (int i = 0; report->tuning && i < list_length(report->tuning->hosts); i++) {
        if (report->tuning->result->hosts[i].recommended == TUNER_NO_POINT)
            return error_set(error, ERROR_FAILED,
                             "the search gave no recommendation\nhint: See the report's warnings.");
    }
    return true;
}

/* Whatever was measured is reported, however the run ended. */
static bool conclude(Call *call, Experiment *experiment, GError *failure, GError **error)
{
    GPtrArray *one = arena_list(call->arena);

    g_ptr_array_add(one, experiment);
    const Report *report =
        experiment->trials->len || !failure ? output_analyse(call, one, failure ? NULL : error) : NULL;
    bool printed = report && output_report(call, report, failure ? NULL : error);

    if (!failure)
        return printed && check_measured(report, error);
    g_propagate_error(error, failure);
    if (error_is(*error, ERROR_FAILED) && !experiment->trials->len)
        return false;
    return error_append(error, "\nhint: To go on: %s", stored_command(call, "resume", experiment));
}

static bool start(Call *call, const Design *design, GError **error)
{
    g_auto(Trees) trees = {0};
    GError *failure = NULL;

    if (!design || !output_check(call, design->kind == KIND_TUNE, error))
        return false;
    Experiment *experiment = resolve_new(call->arena, design, call->notifier, &trees, error);

    /* Each workload has at least one cell. The runner checks again, once it knows a host's client counts. */
    if (!experiment || !planner_check_budget(experiment, list_length(experiment->matrix->workloads), error))
        return false;
    Store *store = stored_open(call, true, error);
    g_autoptr(FileLock) claim = store ? store_claim(store, experiment->id, error) : NULL;

    if (!claim || !store_add_experiment(store, experiment, error))
        return false;
    notify(call->notifier, NOTICE_EVENT, "experiment %s (%s), on %s", experiment->id, experiment->matrix->name,
           experiment->source);
    if (runner_run(experiment, &trees, store, call->notifier, &failure) || !error_is(failure, ERROR_INPUT) ||
        experiment->trials->len)
        return conclude(call, experiment, failure, error);
    store_delete_experiment(store, experiment->id, NULL);
    g_propagate_error(error, failure);
    return false;
}

bool command_compare(Call *call, GError **error)
{
    return start(call, design_comparison(call, error), error);
}

bool command_run(Call *call, GError **error)
{
    return start(call, design_from_file(call, list_at(call->arguments, 0), KIND_RUN, error), error);
}

bool command_tune(Call *call, GError **error)
{
    if (!call_flag(call, "replay") == !call->arguments->len)
        return error_set(error, ERROR_INPUT,
                         "tune needs either a matrix or --replay\nhint: See \"pgjoust tune --help\".");
    if (call_flag(call, "replay"))
        return command_replay(call, error);
    if (call_flag(call, "default"))
        return error_set(error, ERROR_INPUT,
                         "--default is for --replay\ndetail: A matrix's default is what the source has.");
    return start(call, design_from_file(call, list_at(call->arguments, 0), KIND_TUNE, error), error);
}

bool command_calibrate(Call *call, GError **error)
{
    return start(call, design_calibration(call, error), error);
}

bool command_resume(Call *call, GError **error)
{
    Store *store = stored_open(call, false, error);
    Experiment *experiment = stored_load(call, store, list_at(call->arguments, 0), KIND_ANY, error);
    g_autoptr(FileLock) claim = experiment ? store_claim(store, experiment->id, error) : NULL;
    g_auto(Trees) trees = {0};
    GError *failure = NULL;

    /* Until the claim, another process could add to it. */
    if (!claim || !(experiment = stored_load(call, store, experiment->id, KIND_ANY, error)) ||
        !output_check(call, experiment_is_tuning(experiment), error))
        return false;
    design_move_source(call, experiment);
    if (experiment->state == STATE_FINISHED)
        notify(call->notifier, NOTICE_EVENT, "experiment %s has finished already", experiment->id);
    else if (resolve_again(experiment, call->notifier, &trees, error))
        runner_run(experiment, &trees, store, call->notifier, &failure);
    else
        return false;
    return conclude(call, experiment, failure, error);
}
