#include "harness/runner/launch.h"

#include "harness/base/text.h"
#include "harness/base/units.h"
#include "harness/plan/planner.h"
#include "harness/runner/runner.h"

#define CANCEL_SECONDS 120

LaunchOutcome launch_new(const Workspace *workspace, Experiment *experiment, const Trees *trees,
                         const AutoExperiment *automatic, GError **error)
{
    Store *store = workspace->store;
    g_autoptr(FileLock) claim = store_claim(store, experiment->id, error);

    g_assert(error && !experiment->trials->len);
    /* Each workload has at least one cell. The runner checks the budget again once it knows the client counts. */
    if (!claim || !planner_check_budget(experiment, list_length(experiment->matrix->workloads), error) ||
        !store_add_experiment(store, experiment, error))
        return LAUNCH_REFUSED;
    if (!automatic || store_add_automatic(store, automatic, error)) {
        notify(workspace->notifier, NOTICE_EVENT, "experiment %s (%s), on %s", experiment->id, experiment->matrix->name,
               experiment->source);
        if (runner_run(experiment, trees, store, workspace->notifier, error))
            return LAUNCH_FINISHED;
        if (!error_is(*error, ERROR_INPUT) || experiment->trials->len)
            return LAUNCH_STOPPED;
    }
    store_delete_experiment(store, experiment->id, NULL);
    return LAUNCH_REFUSED;
}

/* The experiment is loaded after the claim, since another process could add trials until then. */
Experiment *launch_claim(const Workspace *workspace, const char *which, FileLock **claim, GError **error)
{
    const char *id = store_find(workspace->store, workspace->arena, which, error);

    *claim = NULL;
    if (id)
        *claim = store_claim(workspace->store, id, error);
    return *claim ? experiment_own(workspace->arena, store_load(workspace->store, id, KIND_ANY, error)) : NULL;
}

void launch_use_base(Trees *trees, const char *commit)
{
    Revision revision;

    if (commit && trees->source && source_resolve(trees->source, commit, &revision, NULL))
        trees->base = revision.tree;
}

LaunchOutcome launch_resume(const Workspace *workspace, Experiment *experiment, const char *base, GError **error)
{
    g_auto(Trees) trees = {0};

    if (experiment->state == STATE_FINISHED)
        return LAUNCH_FINISHED;
    if (!resolve_again(experiment, workspace->notifier, &trees, error))
        return LAUNCH_REFUSED;
    notify(workspace->notifier, NOTICE_EVENT, "going on with experiment %s (%s)", experiment->id,
           experiment->matrix->name);
    launch_use_base(&trees, base);
    if (!runner_run(experiment, &trees, workspace->store, workspace->notifier, error))
        return LAUNCH_STOPPED;
    return LAUNCH_FINISHED;
}

LaunchOutcome launch_extend(const Workspace *workspace, Experiment *experiment, const ExtendRequest *request,
                            GError **error)
{
    g_auto(Trees) trees = {0};
    int cells = extend_cells(experiment, request, error);

    if (cells == 0) {
        notify(workspace->notifier, NOTICE_EVENT, "no row of experiment %s needs more blocks", experiment->id);
        return LAUNCH_FINISHED;
    }
    if (cells < 0 || !resolve_again(experiment, workspace->notifier, &trees, error))
        return LAUNCH_REFUSED;
    experiment->state = STATE_RUNNING;
    if (!store_extend(workspace->store, experiment, error))
        return LAUNCH_REFUSED;
    notify(workspace->notifier, NOTICE_EVENT, "extending %d row%s of experiment %s (%s)", cells, plural(cells),
           experiment->id, experiment->matrix->name);
    if (!runner_run(experiment, &trees, workspace->store, workspace->notifier, error))
        return LAUNCH_STOPPED;
    return LAUNCH_FINISHED;
}

bool launch_explain(const Workspace *workspace, Experiment *experiment, const Cell *cell, const Variant *variant,
                    GError **error)
{
    g_auto(Trees) trees = {0};

    experiment->explaining = true;
    int first = list_length(experiment->blocks), added = planner_explain(experiment, cell, variant);

    if (!added)
        return true;
    experiment->state = STATE_RUNNING;
    return resolve_again(experiment, workspace->notifier, &trees, error) &&
           store_set_state(workspace->store, experiment->id, experiment->state, error) &&
           store_put_blocks(workspace->store, experiment, first, added, error) &&
           runner_run(experiment, &trees, workspace->store, workspace->notifier, error);
}

/* The process that runs an experiment reads its state every second, and keeps the claim until its hosts have stopped.
 */
bool launch_cancel(Store *store, const Experiment *experiment, GError **error)
{
    if (experiment->state == STATE_FINISHED)
        return error_set(error, ERROR_INPUT, "experiment %s has finished already", experiment->id);
    if (!store_set_state(store, experiment->id, STATE_CANCELLED, error))
        return false;
    for (double end = clock_seconds() + CANCEL_SECONDS; clock_seconds() < end;) {
        g_autoptr(FileLock) claim = store_claim(store, experiment->id, NULL);

        if (claim)
            return true;
        if (!interrupt_sleep(0.1, error))
            return false;
    }
    return error_set(error, ERROR_FAILED, "experiment %s is marked as cancelled, but its process has not stopped yet",
                     experiment->id);
}
