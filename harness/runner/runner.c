/* Starts the workers, and watches them. */
#include "harness/runner/run.h"

#include <math.h>
#include <string.h>

#include "harness/analysis/comparison.h"
#include "harness/analysis/tuning.h"
#include "harness/base/text.h"
#include "harness/base/units.h"
#include "harness/plan/planner.h"
#include "harness/runner/forecast.h"
#include "harness/runner/libraries.h"

bool run_decide(Run *run, const char *host, DecisionKind kind, const char *detail, GError **error)
{
    Experiment *experiment = run->experiment;

    experiment_add_decision(experiment, host, kind, detail);
    return store_add_decision(run->store, experiment, list_last(experiment->decisions), error);
}

static bool queue_has(const Run *run, const HostQueue *queue, const Block *block)
{
    return strcmp(((Cell *)list_at(run->experiment->cells, block->cell))->host, queue->host->name) == 0;
}

static bool open_queue(Run *run, HostQueue *queue, GError **error)
{
    const char *failure = experiment_decision(run->experiment, queue->host->name, DECISION_FAILED);

    EACH (Cell, cell, run->experiment->cells)
        queue->has_cells |= strcmp(cell->host, queue->host->name) == 0;
    EACH (Block, block, run->experiment->blocks) {
        if (!block->done && queue_has(run, queue, block))
            g_queue_push_tail(&queue->open, block);
    }
    queue->workers = list_length(queue->host->urls);
    return !failure || !*failure || run_decide(run, queue->host->name, DECISION_FAILED, "", error);
}

static void add_workers(Arena *arena, Run *run, HostQueue *queue, GPtrArray *workers)
{
    const Host *host = queue->host;

    for (int i = 0; i < list_length(host->urls); i++) {
        Worker *worker = ARENA_NEW(arena, Worker, 1);
        const char *label = host->urls->len > 1 ? arena_printf(arena, "%s#%d", host->name, i + 1) : host->name;

        *worker = (Worker){run,
                           queue,
                           {host, list_at(host->urls, i), label, run->notifier},
                           .token = arena_printf(arena, "%s-%u", run->experiment->id, workers->len),
                           .forecast = forecast_new(arena, run->experiment)};
        g_ptr_array_add(workers, worker);
    }
}

/* The trials that a queue still has to run, as far as is known. */
static int trials_left(const Run *run, const HostQueue *queue, const int *finished_in_block, const TrialIndex *index)
{
    const Experiment *experiment = run->experiment;
    g_autoptr(Arena) arena = arena_new();
    int left = 0, planned = 0, *blocks = ARENA_NEW(arena, int, list_length(experiment->cells));
    bool searching = experiment_is_tuning(experiment) && queue->has_cells;

    if (queue->done || queue->error)
        return 0;
    EACH (Block, block, experiment->blocks) {
        if (!queue_has(run, queue, block))
            continue;
        planned += block->size;
        blocks[block->cell]++;
        left += block->done ? 0 : block->size - finished_in_block[block->index];
        searching &= block->purpose != BLOCK_CONFIRM;
    }
    if (searching)
        left += MAX(tuning_search(arena, experiment, queue->host->name).plan.budget - planned, 0);
    if (experiment_is_tuning(experiment))
        return left;
    int likely = 0;

    EACH (Cell, cell, tuning_cells(arena, experiment, queue->host->name))
        likely += MAX(cell_likely_blocks(index, cell) - blocks[cell->index], 0) * list_length(experiment->variants);
    return left + MIN(likely, MAX(planner_allowance(experiment, queue->host) - planned, 0));
}

/* Each member of a pool builds for itself. NAN until one of them has its machine, and knows what is cached there. */
static double build_seconds_left(const HostQueue *queue, const GPtrArray *workers)
{
    double longest = NAN;

    if (queue->done || queue->error)
        return 0;
    EACH (Worker, worker, workers) {
        if (worker->queue == queue)
            longest = fmax(longest, forecast_seconds(worker));
    }
    return longest;
}

static void tell_progress(const Run *run, int done, int total, double seconds_left)
{
    if (run->notifier && run->notifier->progress)
        run->notifier->progress(run->notifier->context, done, total, seconds_left);
}

static void show_progress(const Run *run, const GPtrArray *queues, const GPtrArray *workers)
{
    const Experiment *experiment = run->experiment;
    g_autoptr(Arena) arena = arena_new();
    const TrialIndex *index = trial_index_new(arena, experiment);
    g_autofree int *finished = g_new0(int, experiment->blocks->len + 1);
    int done = list_length(experiment->trials), total = done;
    double seconds = 0;
    bool known = true;

    EACH (Trial, trial, experiment->trials)
        finished[trial->block] += trial_is_current(experiment, trial);
    EACH (HostQueue, queue, queues) {
        int left = trials_left(run, queue, finished, index);
        double builds = build_seconds_left(queue, workers);

        total += left;
        known &= !isnan(builds);
        seconds = fmax(seconds,
                       builds + left * planner_trial_seconds(experiment, queue->host->name) / MAX(queue->workers, 1));
    }
    tell_progress(run, done, total, known ? seconds : NAN);
}

/* It grows whenever the estimate of time may change. */
static guint news(const Experiment *experiment)
{
    return experiment->trials->len + experiment->blocks->len + experiment->builds->len + experiment->cells->len;
}

/* Returns whether the experiment was cancelled. */
static bool watch(Run *run, const GPtrArray *queues, const GPtrArray *workers)
{
    WITH_LOCK(run);
    gint64 next_look = 0;
    guint shown = G_MAXUINT;
    bool cancelled = false;

    for (;;) {
        int alive = 0, needless = 0;
        bool moving = false, outdated = run->forecast_changed;

        EACH (Worker, worker, workers) {
            alive += !worker->ended;
            needless += !worker->ended && worker->connecting && worker->queue->done;
            moving |= forecast_is_moving(worker);
        }
        if (!alive)
            return cancelled;
        if (g_get_monotonic_time() >= next_look) {
            next_look = g_get_monotonic_time() + G_TIME_SPAN_SECOND;
            cancelled = cancelled || store_is_cancelled(run->store, run->experiment->id);
            outdated |= moving || shown != news(run->experiment);
        }
        if (outdated && !run->survey) {
            show_progress(run, queues, workers);
            shown = news(run->experiment);
            run->forecast_changed = false;
        }
        /* A pool's member may still be in Slurm's queue when the others have done all the work. */
        if (cancelled || alive == needless)
            run->cancel.cancelled = true;
        g_cond_wait_until(&run->changed, &run->lock, next_look);
    }
}

static bool conclude(Run *run, const GPtrArray *queues, bool cancelled, GError **error)
{
    Experiment *experiment = run->experiment;
    g_autoptr(GError) failure = NULL;
    bool done = true;

    EACH (HostQueue, queue, queues) {
        done &= queue->done;
        if (!queue->done && !failure && queue->error)
            failure = g_error_copy(queue->error);
    }
    if (!done && (cancelled || !interrupt_check(NULL))) {
        g_clear_error(&failure);
        error_set(&failure, ERROR_INTERRUPTED, "experiment %s was %s", experiment->id,
                  cancelled ? "cancelled" : "interrupted");
    }
    experiment->state = done                                   ? STATE_FINISHED
                        : cancelled                            ? STATE_CANCELLED
                        : error_is(failure, ERROR_INTERRUPTED) ? STATE_INTERRUPTED
                                                               : STATE_FAILED;
    if (!store_set_state(run->store, experiment->id, experiment->state, failure ? NULL : error) && !failure)
        return false;
    if (failure)
        g_propagate_error(error, g_steal_pointer(&failure));
    return done;
}

bool runner_run(Experiment *experiment, const Trees *trees, Store *store, const Notifier *notifier, GError **error)
{
    return runner_survey(experiment, trees, store, notifier, NULL, error);
}

bool runner_survey(Experiment *experiment, const Trees *trees, Store *store, const Notifier *notifier,
                   struct Survey *survey, GError **error)
{
    Run run = {experiment, trees, store, notifier, survey, .cancel.parent = cancel_current()};
    g_autoptr(Arena) arena = arena_new();
    GPtrArray *queues = arena_list(arena), *workers = arena_list(arena);

    run.needs = libraries_read_needs(arena, experiment, trees, error);
    if (!run.needs)
        return false;
    experiment->state = STATE_RUNNING;
    bool ok = store_set_state(store, experiment->id, experiment->state, error) && run_store_functions(&run, error);

    EACH (Host, host, experiment->matrix->hosts) {
        HostQueue *queue = ARENA_NEW(arena, HostQueue, 1);

        queue->host = host;
        g_ptr_array_add(queues, queue);
        ok = ok && open_queue(&run, queue, error);
        add_workers(arena, &run, queue, workers);
    }
    run.unsupplied = list_length(workers);
    g_mutex_init(&run.lock);
    g_mutex_init(&run.archive_lock);
    g_cond_init(&run.changed);
    if (ok) {
        EACH (Worker, worker, workers)
            worker->thread = g_thread_new("host", worker_main, worker);
        bool cancelled = watch(&run, queues, workers);

        EACH (Worker, worker, workers)
            g_thread_join(worker->thread);
        tell_progress(&run, 0, 0, NAN);
        ok = conclude(&run, queues, cancelled, error);
    }
    EACH (HostQueue, queue, queues) {
        g_queue_clear(&queue->open);
        g_clear_error(&queue->error);
    }
    g_cond_clear(&run.changed);
    g_mutex_clear(&run.archive_lock);
    g_mutex_clear(&run.lock);
    return ok;
}
