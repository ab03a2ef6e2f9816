/* Before a cell's first block: short runs from which its method is chosen. They count only if they fail. */
#include "harness/runner/run.h"

#include <math.h>
#include <string.h>

#include "harness/base/text.h"
#include "harness/base/units.h"
#include "harness/load/execution.h"
#include "harness/load/execution_result.h"
#include "harness/load/setup.h"
#include "harness/load/sql_effects.h"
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
    const char *origin, *hint = sql_error_hint(or_empty(trial->error));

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

/* A script's later queries run on the original data, and would not see what this one has written. */
static bool check_only_reads(Arena *arena, const Workload *workload, const SideResult *side, GError **error)
{
    if (!workload->is_relied_on || workload->reset || !side->writes ||
        sql_has_any(arena, input_text(arena, workload->statement), "update,share"))
        return true;
    return error_at(error, input_place(arena, workload->statement, 1),
                    "this query writes, and the script's later queries would be timed without that\nhint: If it makes "
                    "their data, put \\timing on after it. To time the script as one, say --timed together.");
}

/* Adds what a side has shown to the pilot. Work that the baseline tries first must succeed. */
static bool read_side(Worker *worker, Arena *arena, const SideOrder *order, const SideResult *side, Pilot *pilot,
                      GError **error)
{
    const Cell *cell = order->order->cell;
    const Workload *workload =
        workload_for(arena, matrix_workload(order->order->matrix, cell->workload), order->variant->spec);
    const DataSize *size = g_hash_table_lookup(worker->data_sets, order->data);
    TrialResult parsed = trial_result_read(arena, workload, side, order->order);
    const char *used_up = execution_result_used_up(arena, &parsed.trial);

    pilot->data_mb = fmax(pilot->data_mb, size->data_mb);
    pilot->room_mb = size->room_mb;
    if (workload->kind->engine->tried_first && !trial_is_ok(&parsed.trial))
        return refuse(arena, &(Load){.workload = workload, .cell = cell}, order->variant, &parsed.trial, side, error);
    if (used_up)
        notify(worker->run->notifier, NOTICE_WARNING,
               "the first execution of %s is unlike the rest: %s\nhint: If it uses its work up, see --reset.",
               workload->name, used_up);
    pilot_add(pilot, cell, &parsed);
    /* No transaction has ended, so one takes longer than this. */
    if (!trial_is_ok(&parsed.trial) && side->status == RUN_OK)
        pilot->latency = pilot->unblocked = fmax(pilot->latency, order->order->method.duration);
    return true;
}

static bool try_sides(Worker *worker, Arena *arena, SideOrder *sides, int count, BlockResult *result, GError **error)
{
    return block_submit(worker, arena, NULL, sides->order, sides, count,
                        arena_printf(arena, "trying out %s: %s", sides->order->cell->workload, sides->variant->name),
                        result, error);
}

void pilot_announce(const Worker *worker, const Cell *cell, const Method *method)
{
    if (method->counted || (method->kind == METHOD_TURNS && experiment_workload(worker->run->experiment, cell)->query))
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

    EACH (Block, block, experiment_is_tuning(experiment) ? experiment->blocks : NULL)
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
        SideOrder side = {.variant = variant, .order = &order};
        BlockResult result;

        if (!block_has(block, variant->index) || worker->builds[variant->index]->error)
            continue;
        if (!try_sides(worker, arena, &side, 1, &result, error) ||
            !read_side(worker, arena, &side, result.sides.items, &pilot, error))
            return false;
        pilot.around = (double)result.elapsed_ms / 1000;
        if (result.sides.items->status != RUN_OK)
            g_ptr_array_add(failures, result.sides.items);
        tried++;
    }
    forgive_aborts(failures, tried);
    return block_store_failures(worker, block, failures, error) && decide(worker, order.cell, &pilot, error);
}

/* A cell whose work has failed on the baseline. */
typedef struct {
    const Cell *cell;
    Pilot pilot;
    GError *error;
} Refusal;

typedef struct {
    Worker *worker;
    Arena *arena;
    GPtrArray *cells;    /* that are to be tried */
    int next;            /* among those */
    GPtrArray *refusals; /* Refusal */
} Trying;

static bool take_result(Trying *trying, Arena *arena, const SideOrder *order, const SideResult *side, double seconds,
                        GError **error)
{
    Worker *worker = trying->worker;
    Refusal *refusal = ARENA_NEW(trying->arena, Refusal, 1);

    *refusal = (Refusal){.cell = order->order->cell, .pilot.around = seconds};
    if (read_side(worker, arena, order, side, &refusal->pilot, &refusal->error))
        return check_only_reads(arena, experiment_workload(worker->run->experiment, refusal->cell), side, error) &&
               decide(worker, refusal->cell, &refusal->pilot, error);
    arena_own(trying->arena, refusal->error, (GDestroyNotify)g_error_free);
    g_ptr_array_add(trying->refusals, refusal);
    return true;
}

/* Tries the next cell, and those of its suite that follow it. */
static bool try_next(Trying *trying, GError **error)
{
    Worker *worker = trying->worker;
    const Experiment *experiment = worker->run->experiment;
    g_autoptr(Arena) arena = arena_new();
    const Cell *first = list_at(trying->cells, trying->next);
    SideOrder *sides = ARENA_NEW(arena, SideOrder, list_length(trying->cells) - trying->next);
    BlockResult result;
    size_t size = 0;
    int count = 0;

    for (; trying->next + count < list_length(trying->cells); count++) {
        const Cell *cell = list_at(trying->cells, trying->next + count);
        TrialOrder *order = ARENA_NEW(arena, TrialOrder, 1);

        if (count > 0 && !cell_can_follow(experiment, first, cell, 1, &size))
            break;
        *order = (TrialOrder){.aim = AIM_PILOT,
                              .matrix = experiment->matrix,
                              .cell = cell,
                              .method = worker_method(worker, cell, AIM_PILOT),
                              .host_threads = 1,
                              .seed = experiment->matrix->seed};
        sides[count] = (SideOrder){.variant = list_at(experiment->variants, 0), .order = order, .block = count};
    }
    if (!try_sides(worker, arena, sides, count, &result, error))
        return false;
    for (size_t i = 0; i < result.sides.count; i++, trying->next++) {
        if (!take_result(trying, arena, &sides[i], &result.sides.items[i], (double)result.elapsed_ms / 1000, error))
            return false;
    }
    return true;
}

/*
 * Work that fails on the baseline costs only its row, unless there is no other. Its first blocks then record how each
 * variant fares, and nothing tells how long that may take.
 */
static bool settle_refusals(const Trying *trying, int cells, GError **error)
{
    Worker *worker = trying->worker;

    EACH (Refusal, refusal, trying->refusals) {
        if (list_length(trying->refusals) == cells || experiment_is_tuning(worker->run->experiment)) {
            g_propagate_error(error, g_error_copy(refusal->error));
            return false;
        }
        notify(worker->run->notifier, NOTICE_WARNING, "%s", refusal->error->message);
        if (error_is(refusal->error, ERROR_INPUT))
            refusal->pilot.around = worker->run->experiment->matrix->prepare_timeout;
        if (!decide(worker, refusal->cell, &refusal->pilot, error))
            return false;
    }
    return true;
}

bool pilot_baseline(Worker *worker, GError **error)
{
    const Experiment *experiment = worker->run->experiment;
    g_autoptr(Arena) arena = arena_new();
    Trying trying = {.worker = worker, .arena = arena, .cells = arena_list(arena), .refusals = arena_list(arena)};
    GPtrArray *cells = arena_list(arena);
    const char *prepared = NULL;

    g_mutex_lock(&worker->run->lock);
    EACH (Cell, cell, experiment->cells) {
        if (strcmp(cell->host, worker->queue->host->name) == 0)
            g_ptr_array_add(cells, cell);
    }
    g_mutex_unlock(&worker->run->lock);
    EACH (Cell, cell, cells) {
        const Workload *workload = experiment_workload(experiment, cell);
        bool is_new = !prepared || g_strcmp0(prepared, workload->shared_servers) != 0;

        if (workload->setup && is_new &&
            !prepare_trial(worker, arena, cell, list_at(experiment->variants, 0), &(ServerRequest){0}, error))
            return false;
        prepared = workload->shared_servers;
        if (workload->kind->engine->tried_first && !has_method(worker, cell))
            g_ptr_array_add(trying.cells, cell);
    }
    while (trying.next < list_length(trying.cells)) {
        if (!try_next(&trying, error))
            return false;
    }
    return settle_refusals(&trying, list_length(cells), error);
}
