/* Before a cell's first block: short runs that count toward no figure, and from which its method is chosen. */
#include "harness/runner/run.h"

#include <math.h>
#include <string.h>

#include "harness/base/text.h"
#include "harness/base/units.h"
#include "harness/load/execution.h"
#include "harness/load/execution_result.h"
#include "harness/load/trial_result.h"

const char *run_cell_name(Arena *arena, const Experiment *experiment, const Cell *cell)
{
    return !experiment_workload(experiment, cell)->kind->has_clients
               ? cell->workload
               : arena_printf(arena, "%s, %d client%s", cell->workload, cell->clients, plural(cell->clients));
}

/* What the baseline cannot execute is the user's mistake, unless its server is to blame. */
static bool refuse(Arena *arena, const Load *load, const Variant *variant, const Trial *trial, const SideResult *side,
                   GError **error)
{
    const Workload *workload = load->workload;
    const char *origin, *hint = "";

    actions_failure(arena, load, side->failure, &origin);
    if (trial->status != TRIAL_ABORTED)
        return error_set(error, ERROR_FAILED, "the first run of workload \"%s\" on %s ended as \"%s\"\n%s",
                         workload->name, variant->name, trial_status_names[trial->status], trial->error);
    if (side->first && !workload->reset)
        hint =
            "\ndetail: The first execution succeeded, and this was a later one.\nhint: Undo its work with --reset SQL, "
            "or start each from the original data with --reset data.";
    return error_at(error, origin, "workload \"%s\" fails on %s\n%s%s", workload->name, variant->name,
                    *trial->error ? trial->error : "It said nothing.", hint);
}

static bool try_variant(Worker *worker, const TrialOrder *order, const Variant *variant, Pilot *pilot, GError **error)
{
    g_autoptr(Arena) arena = arena_new();
    const Workload *workload =
        workload_for(arena, named_find(order->matrix->workloads, order->cell->workload), variant->spec);
    SideOrder side = {.variant = variant};
    BlockResult result;

    if (!block_submit(worker, arena, NULL, order, &side, 1,
                      arena_printf(arena, "trying out %s: %s", workload->name, variant->name), &result, error))
        return false;
    const DataSize *size = g_hash_table_lookup(worker->data_sets, side.data);
    TrialResult parsed = trial_result_read(arena, workload, result.sides.items, order->cell);
    const char *used_up = execution_result_used_up(arena, &parsed.trial);

    if (workload->kind->engine->tried_first && !trial_is_ok(&parsed.trial))
        return refuse(arena, &(Load){.workload = workload, .cell = order->cell}, variant, &parsed.trial,
                      result.sides.items, error);
    if (used_up)
        notify(worker->run->notifier, NOTICE_WARNING,
               "the first execution of %s is unlike the rest: %s\nhint: If it uses its work up, see --reset.",
               workload->name, used_up);
    pilot->around = (double)result.elapsed_ms / 1000;
    pilot->data_mb = fmax(pilot->data_mb, size->data_mb);
    pilot->room_mb = size->room_mb;
    pilot_add(pilot, order->cell, &parsed);
    if (parsed.trial.status != TRIAL_CRASHED)
        return true;
    WITH_LOCK(worker->run);

    return run_decide(
        worker->run, "", DECISION_WARNING,
        arena_printf(arena, "The server of %s crashed in a pilot run of %s.", variant->name, workload->name), error);
}

static void announce(const Worker *worker, const Cell *cell, const Method *method)
{
    g_autoptr(Arena) arena = arena_new();
    g_autofree char *how =
        method->kind == METHOD_TURNS
            ? g_strdup_printf("in turns of %.0f ms%s", 1000 * method->turn, method->colocated ? ", colocated" : "")
            : g_strdup_printf("one trial after another, since %s", method->why_not ? method->why_not : "turns are off");

    notify(worker->run->notifier, NOTICE_EVENT, "%s: %s: %s; %g s of warm-up, %.3g s measured", worker->options.label,
           run_cell_name(arena, worker->run->experiment, cell), how, method->warmup, method->duration);
}

/* In a pool, the first worker to have a pilot's result chooses. */
static bool decide(Worker *worker, const Cell *cell, const Pilot *pilot, GError **error)
{
    Experiment *experiment = worker->run->experiment;
    WITH_LOCK(worker->run);

    if (experiment_has_method(experiment, cell))
        return true;
    /* A search's groups are made to fit the host. */
    int variants = experiment_is_tuning(experiment) ? 1 : list_length(experiment->variants);

    EACH (Block, block, experiment->blocks)
        variants = MAX(variants, block->cell == cell->index ? block->size : 0);
    Method method = method_choose(&(MethodQuestion){.aim = AIM_MEASURE,
                                                    .experiment = experiment,
                                                    .cell = cell,
                                                    .facts = worker->machine->facts,
                                                    .variants = variants,
                                                    .pilot = pilot});

    if (!store_set_method(worker->run->store, experiment, cell, &method, error))
        return false;
    announce(worker, cell, &method);
    return true;
}

static bool has_method(Worker *worker, const Cell *cell)
{
    WITH_LOCK(worker->run);

    return experiment_has_method(worker->run->experiment, cell);
}

bool pilot_cell(Worker *worker, const Block *block, TrialOrder order, GError **error)
{
    const Experiment *experiment = worker->run->experiment;
    int first = G_MAXINT, last = -1;
    Pilot pilot = {0};

    if (has_method(worker, order.cell))
        return true;
    order.aim = AIM_PILOT;
    order.method = worker_method(worker, order.cell, AIM_PILOT);
    for (int i = 0; i < block->size && order.method.kind != METHOD_SELF_TIMED; i++) {
        if (!worker->builds[block->variants[i]]->error) {
            first = MIN(first, block->variants[i]);
            last = MAX(last, block->variants[i]);
        }
    }
    return (last < 0 || try_variant(worker, &order, list_at(experiment->variants, first), &pilot, error)) &&
           (last <= first || try_variant(worker, &order, list_at(experiment->variants, last), &pilot, error)) &&
           decide(worker, order.cell, &pilot, error);
}

bool pilot_baseline(Worker *worker, GError **error)
{
    const Experiment *experiment = worker->run->experiment;
    const Variant *baseline = list_at(experiment->variants, 0);
    g_autoptr(GPtrArray) cells = g_ptr_array_new();

    g_mutex_lock(&worker->run->lock);
    EACH (Cell, cell, experiment->cells) {
        if (strcmp(cell->host, worker->queue->host->name) == 0)
            g_ptr_array_add(cells, cell);
    }
    g_mutex_unlock(&worker->run->lock);
    EACH (Cell, cell, cells) {
        const Workload *workload = experiment_workload(experiment, cell);
        TrialOrder order = {.aim = AIM_PILOT,
                            .matrix = experiment->matrix,
                            .cell = cell,
                            .method = worker_method(worker, cell, AIM_PILOT),
                            .host_threads = 1,
                            .seed = experiment->matrix->seed};
        g_autoptr(Arena) arena = arena_new();
        ServerRequest unused = {0};
        Pilot pilot = {0};

        if (workload->setup && !prepare_trial(worker, arena, cell, baseline, &unused, error))
            return false;
        if (workload->kind->engine->tried_first && !has_method(worker, cell) &&
            !(try_variant(worker, &order, baseline, &pilot, error) && decide(worker, cell, &pilot, error)))
            return false;
    }
    return true;
}
