/* One address of a host: connect, take blocks, and try again when the link fails. */
#include "harness/runner/run.h"

#include <math.h>
#include <string.h>

#include "harness/base/text.h"
#include "harness/base/units.h"
#include "harness/plan/planner.h"
#include "harness/runner/survey.h"

/* An idle worker gives the host back: another host of the experiment may be waiting for the same machine. */
#define IDLE_SECONDS 10

/* A host that has never answered is more likely misspelt than down. */
#define FIRST_CONTACT_SECONDS 3

#define LONGEST_PAUSE 30

static void disconnect(Worker *worker)
{
    remote_load_close(worker);
    g_clear_pointer(&worker->client, client_close);
    g_clear_pointer(&worker->libraries, g_free);
    g_clear_pointer(&worker->builds, g_free);
    g_clear_pointer(&worker->data_sets, g_hash_table_unref);
    g_clear_pointer(&worker->openable, g_hash_table_unref);
}

static void set_connecting(Worker *worker, bool connecting)
{
    WITH_LOCK(worker->run);

    worker->connecting = connecting;
}

static bool connect_host(Worker *worker, GError **error)
{
    const Experiment *experiment = worker->run->experiment;
    g_autofree char *owner = g_strdup_printf("experiment %s (%s) of %s@%s", experiment->id, experiment->matrix->name,
                                             g_get_user_name(), g_get_host_name());

    set_connecting(worker, true);
    worker->client = client_connect(&worker->options, error);
    worker->has_connected |= worker->client != NULL;
    if (!worker->client || !client_lock(worker->client, owner, worker->token, error))
        return false;
    set_connecting(worker, false);
    worker->builds = g_new0(const Build *, experiment->variants->len);
    worker->data_sets = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    worker->openable = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    return machine_admit(worker, error) && remote_load_connect(worker, error) &&
           (worker->run->survey || pilot_baseline(worker, error)) && prepare_checks(worker, error);
}

/* Under the lock. Decisions go first: a round that is lost is planned again, and comes out the same. */
static bool plan_round(Run *run, HostQueue *queue, GError **error)
{
    Experiment *experiment = run->experiment;
    int first = list_length(experiment->blocks), decided = list_length(experiment->decisions);
    PlannerStep step = planner_extend(experiment, queue->host);
    int added = list_length(experiment->blocks) - first;
    bool ok = true;

    for (int i = decided; ok && i < list_length(experiment->decisions); i++)
        ok = store_add_decision(run->store, experiment, list_at(experiment->decisions, i), error);
    if (!ok || (added && !store_put_blocks(run->store, experiment, first, added, error))) {
        g_ptr_array_set_size(experiment->blocks, first);
        return false;
    }
    for (int i = first; i < first + added; i++)
        g_queue_push_tail(&queue->open, list_at(experiment->blocks, i));
    queue->done = step == PLANNER_DONE;
    if (step != PLANNER_WAIT)
        g_cond_broadcast(&run->changed);
    return true;
}

/* Waits until the queue has an open block or is done, for so long at most. */
static bool await_work(Worker *worker, double seconds, bool *ready, GError **error)
{
    Run *run = worker->run;
    HostQueue *queue = worker->queue;
    WITH_LOCK(run);

    for (double end = clock_seconds() + seconds; interrupt_check(error);) {
        if (queue->has_cells && !queue->done && !queue->taken && !queue->open.length && !plan_round(run, queue, error))
            return false;
        *ready = !queue->has_cells || queue->done || queue->open.length;
        if (*ready || clock_seconds() >= end)
            return true;
        g_cond_wait_until(&run->changed, &run->lock, g_get_monotonic_time() + G_TIME_SPAN_SECOND / 4);
    }
    return false;
}

/* Runs the first open block, if another worker has not taken it. */
static bool run_next_block(Worker *worker, GError **error)
{
    Run *run = worker->run;
    HostQueue *queue = worker->queue;

    g_mutex_lock(&run->lock);
    Block *block = g_queue_pop_head(&queue->open);

    queue->taken += block != NULL;
    g_mutex_unlock(&run->lock);
    if (!block)
        return true;

    bool ok = block_run(worker, block, error);
    WITH_LOCK(run);

    if (!ok)
        g_queue_push_head(&queue->open, block);
    queue->taken--;
    g_cond_broadcast(&run->changed);
    return ok;
}

static bool site_is_done(Worker *worker)
{
    WITH_LOCK(worker->run);

    return worker->queue->done;
}

static bool serve_survey(Worker *worker, GError **error)
{
    bool (*work)(Worker *, GError **) = worker->run->survey->only_builds ? products_serve : survey_serve;

    if (!connect_host(worker, error) || !work(worker, error))
        return false;
    WITH_LOCK(worker->run);

    return worker->queue->done = true;
}

static bool serve(Worker *worker, GError **error)
{
    if (worker->run->survey)
        return serve_survey(worker, error);
    for (bool ready; await_work(worker, IDLE_SECONDS, &ready, error);) {
        if (site_is_done(worker))
            return true;
        if (!ready) {
            disconnect(worker);
            worker->healthy_at = clock_seconds();
        } else if (!(worker->client ? run_next_block(worker, error) : connect_host(worker, error))) {
            return false;
        }
    }
    return false;
}

static bool serve_patiently(Worker *worker, GError **error)
{
    double pause = 0, failing_since = 0, waited_before = 0;

    while (!serve(worker, error)) {
        double patience = worker->queue->host->retry;

        disconnect(worker);
        if (worker->healthy_at >= failing_since) {
            failing_since = clock_seconds();
            waited_before = cancel_waited_seconds();
            pause = 0.25;
        }
        if (!worker->has_connected)
            patience = fmin(patience, FIRST_CONTACT_SECONDS);
        patience += cancel_waited_seconds() - waited_before;
        if (!error_is(*error, ERROR_TRANSIENT) || clock_seconds() + pause > failing_since + patience)
            return false;
        notify(worker->run->notifier, NOTICE_WARNING, "%s: %.*s; trying again in %s", worker->options.label,
               (int)strcspn((*error)->message, "\n"), (*error)->message, format_duration(ceil(pause)).text);
        g_clear_error(error);
        set_connecting(worker, true);
        if (!interrupt_sleep(pause, error))
            return false;
        pause = fmin(2 * pause, LONGEST_PAUSE);
    }
    return true;
}

/* The results are safe by now, so a failure here is no failure of the experiment. */
static void trim_cache(Worker *worker)
{
    g_autoptr(Arena) arena = arena_new();
    CleanRequest request = {.limit_mb = (long long)(worker->queue->host->cache_limit / (1 << 20))};
    guint count = 0;

    if (worker->run->survey && worker->run->survey->spends_data) {
        request.spent_data.items = arena_own(arena, g_hash_table_get_keys_as_array(worker->data_sets, &count), g_free);
        request.spent_data.count = count;
    }
    worker_job(worker, arena, JOB_CLEAN, &request, "trimming the cache", &(CleanResult){0}, NULL);
    notify(worker->run->notifier, NOTICE_EVENT, "%s: done; sent %s", worker->options.label,
           format_size((double)client_bytes_sent(worker->client)).text);
}

/* Under the lock. */
static void give_up(Worker *worker, GError *error)
{
    Run *run = worker->run;
    HostQueue *queue = worker->queue;
    g_autofree char *line = g_strndup(error->message, strcspn(error->message, "\n"));

    if (queue->workers > 0) {
        notify(run->notifier, NOTICE_WARNING, "%s: %s; the rest of its pool goes on", worker->options.label, line);
        return;
    }
    queue->error = g_error_copy(error);
    if (!g_str_has_prefix(line, queue->host->name) && !error_is(error, ERROR_INPUT))
        g_prefix_error(&queue->error, "%s: ", queue->host->name);
    run_decide(run, queue->host->name, DECISION_FAILED, line, NULL);
    if (run->experiment->matrix->hosts->len > 1)
        notify(run->notifier, NOTICE_WARNING, "%s", queue->error->message);
}

void *worker_main(void *context)
{
    Worker *worker = context;
    g_autoptr(GError) error = NULL;

    cancel_follow(&worker->run->cancel);
    if (serve_patiently(worker, &error) && worker->client)
        trim_cache(worker);
    disconnect(worker);
    prepare_let_go(worker);
    WITH_LOCK(worker->run);

    worker->queue->workers--;
    if (error && !worker->queue->done && interrupt_check(NULL))
        give_up(worker, error);
    worker->ended = true;
    g_cond_broadcast(&worker->run->changed);
    return NULL;
}
