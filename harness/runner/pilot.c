/* Before a cell's first block: short runs that count toward no figure, and from which its method is chosen. */
#include "harness/runner/run.h"

#include <math.h>

#include "harness/base/text.h"
#include "harness/base/units.h"
#include "harness/plan/method.h"

static bool try_variant(Worker *worker, const TrialOrder *order, const Variant *variant, Pilot *pilot, GError **error)
{
    const Workload *workload = named_find(order->matrix->workloads, order->cell->workload);
    g_autoptr(Arena) arena = arena_new();
    g_auto(Message) request = {0}, result = {0};

    request_begin_block(&request, order, 1);
    if (!prepare_load(worker, order, variant, false, &request, error) ||
        !worker_job(worker, "block", &request, arena_printf(arena, "trying out %s", workload->name), &result, error))
        return false;
    const DataSize *size = g_hash_table_lookup(worker->data_sets, message_get(&request, "data", ""));
    TrialResult parsed = trial_result_read(arena, workload->driver, &result, order->cell);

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
    g_autofree char *how =
        method->kind == METHOD_TURNS
            ? g_strdup_printf("in turns of %.0f ms%s", 1000 * method->turn, method->colocated ? ", colocated" : "")
            : g_strdup_printf("one trial after another, since %s", method->why_not);

    notify(worker->run->notifier, NOTICE_EVENT, "%s: %s, %d client%s: %s; %g s of warm-up, %g s measured",
           worker->options.label, cell->workload, cell->clients, plural(cell->clients), how, method->warmup,
           method->duration);
}

/* In a pool, the first worker to have a pilot's result chooses. */
static bool decide(Worker *worker, const Cell *cell, const Pilot *pilot, GError **error)
{
    Experiment *experiment = worker->run->experiment;
    WITH_LOCK(worker->run);

    if (experiment_has_method(experiment, cell))
        return true;
    int variants = 0;

    EACH (Block, block, experiment->blocks)
        variants = MAX(variants, block->cell == cell->index ? block->size : 0);
    Method method = method_choose(experiment, cell, worker->machine->facts, variants, pilot);
    int stored = list_length(experiment->decisions);

    experiment_set_method(experiment, cell, &method);
    if (!store_add_decision(worker->run->store, experiment, list_at(experiment->decisions, stored), error)) {
        g_ptr_array_set_size(experiment->decisions, stored);
        return false;
    }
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
    const GPtrArray *facts = worker->machine->facts;
    int first = G_MAXINT, last = -1;
    Pilot pilot = {0};

    if (has_method(worker, order.cell))
        return true;
    for (int i = 0; i < block->size && method_needs_pilot(experiment, order.cell, facts); i++) {
        if (!worker->builds[block->variants[i]]->error) {
            first = MIN(first, block->variants[i]);
            last = MAX(last, block->variants[i]);
        }
    }
    order.method = method_for_pilot(experiment, order.cell, facts);
    order.pilot = true;
    return (last < 0 || try_variant(worker, &order, list_at(experiment->variants, first), &pilot, error)) &&
           (last <= first || try_variant(worker, &order, list_at(experiment->variants, last), &pilot, error)) &&
           decide(worker, order.cell, &pilot, error);
}
