/* Before a cell's first block: short runs from which its method is chosen. They count only if they fail. */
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

/* `outcome` gets the side's result, which lives in the arena. */
static bool try_variant(Worker *worker, Arena *arena, const TrialOrder *order, const Variant *variant, Pilot *pilot,
                        const SideResult **outcome, GError **error)
{
    const Workload *workload =
        workload_for(arena, named_find(order->matrix->workloads, order->cell->workload), variant->spec);
    SideOrder side = {.variant = variant};
    BlockResult result;

    if (!block_submit(worker, arena, NULL, order, &side, 1,
                      arena_printf(arena, "trying out %s: %s", workload->name, variant->name), &result, error))
        return false;
    const DataSize *size = g_hash_table_lookup(worker->data_sets, side.data);
    TrialResult parsed = trial_result_read(arena, workload, result.sides.items, order);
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
    /* No transaction has ended, so one takes longer than this. */
    if (!trial_is_ok(&parsed.trial) && result.sides.items->status == RUN_OK)
        pilot->latency = pilot->unblocked = fmax(pilot->latency, order->method.duration);
    *outcome = result.sides.items;
    return true;
}

void pilot_announce(const Worker *worker, const Cell *cell, const Method *method)
{
    if (method->counted)
        return;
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
    pilot_announce(worker, cell, &method);
    return true;
}

static bool has_method(Worker *worker, const Cell *cell)
{
    WITH_LOCK(worker->run);

    return experiment_has_method(worker->run->experiment, cell);
}

/* If no variant's driver can run as the pilot's does, that is the driver's fault, and it will time itself. */
static void forgive_aborts(GPtrArray *failures, int tried)
{
    int aborted = 0;

    EACH (SideResult, side, failures)
        aborted += side->status == RUN_ABORTED;
    if (aborted == tried)
        g_ptr_array_set_size(failures, 0);
}

bool pilot_cell(Worker *worker, Block *block, TrialOrder order, GError **error)
{
    g_autoptr(Arena) arena = arena_new();
    GPtrArray *failures = arena_list(arena);
    Pilot pilot = {0};
    int tried = 0;

    if (has_method(worker, order.cell))
        return true;
    order.aim = AIM_PILOT;
    order.method = worker_method(worker, order.cell, AIM_PILOT);
    EACH (Variant, variant, order.method.kind == METHOD_SELF_TIMED ? NULL : worker->run->experiment->variants) {
        const SideResult *side;

        if (!block_has(block, variant->index) || worker->builds[variant->index]->error)
            continue;
        if (!try_variant(worker, arena, &order, variant, &pilot, &side, error))
            return false;
        if (side->status != RUN_OK)
            g_ptr_array_add(failures, (void *)side);
        tried++;
    }
    forgive_aborts(failures, tried);
    return block_store_failures(worker, block, failures, error) && decide(worker, order.cell, &pilot, error);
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
            !(try_variant(worker, arena, &order, baseline, &pilot, &(const SideResult *){0}, error) &&
              decide(worker, cell, &pilot, error)))
            return false;
    }
    return true;
}
