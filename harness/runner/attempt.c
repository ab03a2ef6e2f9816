#include "harness/runner/attempt.h"

#include <string.h>

#include "harness/load/counting.h"
#include "harness/plan/planner.h"

/* After so many failures in a row, a variant is not tried again in that cell. */
#define FAILURES_ENOUGH 3

void attempt_read(Attempt *attempt)
{
    static const Aim aims[N_PURPOSES] = {[BLOCK_MEASURE] = AIM_MEASURE,
                                         [BLOCK_CONFIRM] = AIM_MEASURE,
                                         [BLOCK_PROFILE] = AIM_PROFILE,
                                         [BLOCK_COUNT] = AIM_COUNT,
                                         [BLOCK_TRACE] = AIM_TRACE};
    WITH_LOCK(attempt->worker->run);

    attempt->cell = list_at(attempt->experiment->cells, attempt->block->cell);
    attempt->order = (TrialOrder){.aim = aims[attempt->block->purpose],
                                  .matrix = attempt->experiment->matrix,
                                  .cell = attempt->cell,
                                  .method = experiment_method(attempt->experiment, attempt->cell),
                                  .host_threads = MAX((int)facts_number(attempt->worker->machine->facts, "threads"), 1),
                                  .seed = (int)planner_block_seed(attempt->experiment, attempt->block),
                                  .block = attempt->block->number};
    if (block_only_explains(attempt->block))
        attempt->order.method = worker_method(attempt->worker, attempt->cell, attempt->order.aim);
    if (attempt->order.method.counted)
        counting_note_changes(attempt->experiment, &attempt->order);
    attempt->last = NULL;
    memset(attempt->measured, 0, sizeof(bool) * attempt->experiment->variants->len);
    EACH (Trial, trial, experiment_cell_trials(attempt->experiment, attempt->cell)) {
        if (trial->block == attempt->block->index && trial->attempt == attempt->block->attempt) {
            attempt->last = trial;
            attempt->measured[trial->variant] = true;
        }
    }
}

typedef struct {
    int failures_in_a_row;
    bool has_settings;
} Record;

/* How a variant has done in this cell. */
static Record record_of(const Attempt *attempt, int variant)
{
    Record record = {0};
    WITH_LOCK(attempt->worker->run);

    EACH (Trial, trial, experiment_cell_trials(attempt->experiment, attempt->cell)) {
        if (trial->variant == variant && !trial_is_unasked(attempt->experiment, trial)) {
            record.failures_in_a_row = trial_is_ok(trial) ? 0 : record.failures_in_a_row + 1;
            record.has_settings |= trial->settings != NULL;
        }
    }
    return record;
}

/* In any cell of this host. */
static bool has_been_fatal(const Attempt *attempt, int variant)
{
    WITH_LOCK(attempt->worker->run);

    EACH (Trial, trial, attempt->experiment->trials) {
        if (trial->variant == variant && trial_is_fatal(trial) && !trial_is_unasked(attempt->experiment, trial) &&
            strcmp(experiment_cell_of(attempt->experiment, trial)->host, attempt->cell->host) == 0)
            return true;
    }
    return false;
}

bool attempt_wants(const Attempt *attempt, const Variant *variant)
{
    const Build *build = attempt->worker->builds[variant->index];
    Record record = record_of(attempt, variant->index);

    if (attempt->measured[variant->index] || record.failures_in_a_row >= FAILURES_ENOUGH)
        return false;
    /* A sweep has other entries to spend its time on. */
    if (attempt->experiment->kind == KIND_ENTRY && has_been_fatal(attempt, 1))
        return false;
    if (experiment_is_tuning(attempt->experiment))
        return variant->point == NO_POINT || !(has_been_fatal(attempt, variant->index) || (build && build->error));
    return record_of(attempt, 0).failures_in_a_row < FAILURES_ENOUGH;
}

const Variant *attempt_next_variant(const Attempt *attempt)
{
    for (int i = 0; i < attempt->block->size; i++) {
        const Variant *variant = list_at(attempt->experiment->variants, attempt->block->variants[i]);

        if (attempt_wants(attempt, variant))
            return variant;
    }
    return NULL;
}

/* A grid point that cannot make its data is dropped, if the baseline shows that the workload is not to blame. */
static bool prepare_variant(const Attempt *attempt, const Variant *variant, GError **error)
{
    Worker *worker = attempt->worker;
    const Build *build = prepare_build(worker, variant, error);
    g_autoptr(Arena) arena = arena_new();
    ServerRequest unused = {0};
    g_autoptr(GError) cause = NULL;

    if (!build || build->error || prepare_trial(worker, arena, attempt->cell, variant, &unused, &cause))
        return build;
    if (variant->point == NO_POINT || !(error_is(cause, ERROR_FAILED) || error_is(cause, ERROR_INPUT))) {
        g_propagate_error(error, g_steal_pointer(&cause));
        return false;
    }
    if (!prepare_trial(worker, arena, attempt->cell, list_at(attempt->experiment->variants, 0), &unused, error))
        return false;
    notify(worker->run->notifier, NOTICE_WARNING, "%s: %s", worker->options.label, cause->message);
    return prepare_record_failure(worker, variant, cause->message, error);
}

bool attempt_prepare(Attempt *attempt, GError **error)
{
    EACH (Variant, variant, attempt->experiment->variants) {
        if (block_has(attempt->block, variant->index) && !prepare_variant(attempt, variant, error))
            return false;
    }
    return true;
}

bool attempt_is_one_job(const Attempt *attempt)
{
    return attempt->order.method.kind == METHOD_TURNS ||
           (attempt->order.method.counted && attempt->block->size <= PROTOCOL_MAX_SIDES);
}

int attempt_choose_sides(const Attempt *attempt, const Variant *next, SideOrder *sides)
{
    int count = 0;

    for (int i = 0; i < attempt->block->size; i++) {
        const Variant *variant = list_at(attempt->experiment->variants, attempt->block->variants[i]);

        if (variant == next || (attempt_is_one_job(attempt) && attempt_wants(attempt, variant)))
            sides[count++] = (SideOrder){.variant = variant,
                                         .with_settings = variant->point == NO_POINT &&
                                                          !record_of(attempt, variant->index).has_settings};
    }
    return count;
}
