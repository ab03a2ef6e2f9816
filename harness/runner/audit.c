/* After each block: were its turns fair? If not, the cell is measured again by another method. */
#include "harness/runner/run.h"

#include "harness/load/fairness.h"

/* A search has acted on its earlier blocks, which passed their own checks, and so keeps them. */
static bool reopen_others(Worker *worker, const Block *block, GError **error)
{
    const Experiment *experiment = worker->run->experiment;

    EACH (Block, other, experiment_is_tuning(experiment) ? NULL : experiment->blocks) {
        if (other->cell != block->cell || !other->done || block_only_explains(other))
            continue;
        if (!block_save(worker, other, other->attempt + 1, false, error))
            return false;
        g_queue_push_tail(&worker->queue->open, other);
    }
    return true;
}

/* The method is stored last. If pgjoust is killed before that, the old one fails its check again. */
bool audit_block(Worker *worker, Block *block, const Method *method, bool *stands, GError **error)
{
    Experiment *experiment = worker->run->experiment;
    g_autoptr(Arena) arena = arena_new();
    WITH_LOCK(worker->run);
    const Cell *cell = list_at(experiment->cells, block->cell);
    Method current = experiment_method(experiment, cell);
    /* In a pool, another worker may have changed the method meanwhile. */
    bool outdated = method->kind == METHOD_TURNS && (current.kind != method->kind || current.turn != method->turn);
    Unfairness unfairness = {0};

    if (!outdated && experiment->matrix->turns != SWITCH_ON)
        unfairness = fairness_check(arena, experiment, cell, block, method);
    *stands = !outdated && !unfairness.why;
    if (!block_save(worker, block, block->attempt + !*stands, *stands, error))
        return false;
    if (!unfairness.why)
        return true;
    Method next = fairness_revise(experiment, cell, method, unfairness);

    notify(worker->run->notifier, NOTICE_EVENT, "%s: %s: the turns were not fair, so its runs start again",
           worker->options.label, run_cell_name(arena, experiment, cell));
    pilot_announce(worker, cell, &next);
    return reopen_others(worker, block, error) && store_set_method(worker->run->store, experiment, cell, &next, error);
}
