#include "harness/runner/survey.h"

#include <string.h>

#include "harness/base/text.h"
#include "harness/base/units.h"
#include "harness/load/counting.h"
#include "harness/load/trial_result.h"
#include "harness/runner/run.h"
#include "harness/runner/survey_cache.h"

/* A candidate has hung after so many seconds. Its workload's statement_timeout mostly ends it long before. */
#define CANDIDATE_LIMIT 30

/* Of one job. Their tables of lines share its result, which has room for no more. */
#define MOST_SIDES 2

#define SECONDS_PER_NOTICE 30

/* The tasks that the cache lacks. It is under the run's lock. */
typedef struct SurveyQueue {
    GQueue open; /* SurveyTask */
    GHashTable *keys;
    int all, done;
    double told_at;
} SurveyQueue;

static const Cell *cell_of(const Worker *worker, const SurveyTask *task)
{
    WITH_LOCK(worker->run);

    EACH (Cell, cell, worker->run->experiment->cells) {
        if (strcmp(cell->workload, task->workload) == 0)
            return cell;
    }
    g_assert_not_reached();
}

static TrialOrder order_of(const Worker *worker, const SurveyTask *task)
{
    const Experiment *experiment = worker->run->experiment;
    bool lines = experiment->kind == KIND_SURVEY;
    TrialOrder order = {
        .aim = lines ? AIM_COVERAGE : AIM_COUNT,
        .matrix = experiment->matrix,
        .cell = cell_of(worker, task),
        .method = {.kind = METHOD_SEQUENCE, .counted = !lines, .limit = CANDIDATE_LIMIT, .total_limit = task->seconds},
        .host_threads = 1,
        .seed = 1};

    if (!task->request.candidates.count)
        order.method = worker_method(worker, order.cell, AIM_COVERAGE);
    if (!lines)
        counting_note_changes(experiment, &order);
    return order;
}

/* Candidates that crash the server leave a side with that status, and with all its results. */
static bool check_side(Arena *arena, const Worker *worker, const SurveyTask *task, const SideOrder *order,
                       const SideResult *side, GError **error)
{
    const Workload *workload =
        workload_for(arena, experiment_workload(worker->run->experiment, order->order->cell), order->variant->spec);
    size_t candidates = task->request.candidates.count;

    if (candidates ? side->candidates.count != candidates : side->status != RUN_OK) {
        Trial trial = trial_result_read(arena, workload, side, order->order).trial;

        return error_at(error, workload->origin, "workload \"%s\" ended as \"%s\" while the %s of %s were counted\n%s",
                        workload->name, trial_status_names[trial.status],
                        order->order->method.counted ? "instructions" : "lines", order->variant->name,
                        or_empty(trial.error));
    }
    return !side->count_error || error_set(error, ERROR_FAILED, "workload \"%s\" could not be counted: %s",
                                           workload->name, arena_take(arena, text_printable(side->count_error)));
}

/* Takes the error, if the survey goes on without the task. */
static bool excuse(const Worker *worker, SurveyTask *task, GError **error)
{
    const Run *run = worker->run;
    WITH_LOCK(worker->run);

    if (!run->survey->tolerant || !error_is(*error, ERROR_INPUT))
        return false;
    task->error = arena_copy(run->survey->arena, (*error)->message);
    notify(run->notifier, NOTICE_WARNING, "left out: %s", task->error);
    g_clear_error(error);
    return true;
}

static bool do_tasks(Worker *worker, const GPtrArray *tasks, GError **error)
{
    const Survey *survey = worker->run->survey;
    const GPtrArray *variants = worker->run->experiment->variants;
    g_autoptr(Arena) arena = arena_new();
    SideOrder *sides = ARENA_NEW(arena, SideOrder, tasks->len * variants->len);
    BlockResult result;
    int count = 0;

    EACH (SurveyTask, task, tasks) {
        TrialOrder *order = ARENA_NEW(arena, TrialOrder, 1);

        *order = order_of(worker, task);
        EACH (Variant, variant, variants)
            sides[count++] = (SideOrder){.variant = variant, .order = order, .survey = &task->request};
    }
    if (!block_submit(worker, arena, NULL, sides->order, sides, count, survey->doing, &result, error)) {
        if (!excuse(worker, list_at(tasks, 0), error))
            return false;
        EACH (SurveyTask, task, tasks)
            task->error = ((SurveyTask *)list_at(tasks, 0))->error;
        return true;
    }
    for (int first = 0; first < count; first += list_length(variants)) {
        SurveyTask *task = list_at(tasks, first / list_length(variants));
        bool ok = true;

        for (int i = first; ok && i < first + list_length(variants); i++)
            ok = check_side(arena, worker, task, &sides[i], &result.sides.items[i], error);
        if (ok)
            ok = survey_cache_put(g_hash_table_lookup(survey->queue->keys, task), &result.sides.items[first],
                                  list_length(variants), error);
        if (!ok && !excuse(worker, task, error))
            return false;
    }
    return true;
}

/* Candidates need no quiet machine. But a table of all lines that have code fills a result by itself. */
static bool shares_machine(const SurveyTask *task)
{
    return task->request.candidates.count && !task->request.with_code;
}

static GPtrArray *take_tasks(Arena *arena, Worker *worker)
{
    SurveyQueue *queue = worker->run->survey->queue;
    GPtrArray *tasks = arena_list(arena);
    WITH_LOCK(worker->run);
    int most = MIN(MOST_SIDES, (int)facts_number(worker->machine->facts, "threads")) /
               list_length(worker->run->experiment->variants);

    for (SurveyTask *next; (next = g_queue_peek_head(&queue->open));) {
        if (tasks->len && (list_length(tasks) >= most || !shares_machine(next)))
            break;
        g_ptr_array_add(tasks, g_queue_pop_head(&queue->open));
        if (!shares_machine(next))
            break;
    }
    return tasks;
}

/* Tasks that were not done go back, for this worker's next try or for another. */
static void end_tasks(Worker *worker, const GPtrArray *tasks, bool done)
{
    const Survey *survey = worker->run->survey;
    SurveyQueue *queue = survey->queue;
    WITH_LOCK(worker->run);

    if (!done) {
        EACH (SurveyTask, task, tasks)
            g_queue_push_head(&queue->open, task);
        return;
    }
    queue->done += list_length(tasks);
    worker->healthy_at = clock_seconds();
    if (queue->done < queue->all && clock_seconds() > queue->told_at + SECONDS_PER_NOTICE) {
        notify(worker->run->notifier, NOTICE_EVENT, "%s: %s, %d of %d parts done", worker->options.label, survey->doing,
               queue->done, queue->all);
        queue->told_at = clock_seconds();
    }
}

static bool is_finished(Worker *worker)
{
    const SurveyQueue *queue = worker->run->survey->queue;
    WITH_LOCK(worker->run);

    return queue->done == queue->all;
}

bool survey_serve(Worker *worker, GError **error)
{
    while (!is_finished(worker)) {
        g_autoptr(Arena) arena = arena_new();
        const GPtrArray *tasks = take_tasks(arena, worker);
        bool ok = tasks->len ? do_tasks(worker, tasks, error) : interrupt_sleep(0.2, error);

        end_tasks(worker, tasks, ok);
        if (!ok)
            return false;
    }
    return true;
}

static bool run_on_hosts(Survey *survey, Experiment *experiment, const Trees *trees, const Notifier *notifier,
                         GError **error)
{
    g_autoptr(Store) store = store_open_scratch(error);

    return store && store_add_experiment(store, experiment, error) &&
           runner_survey(experiment, trees, store, notifier, survey, error);
}

/* NULL also if the answer is not one for this task, as in a damaged cache. */
static SideResult *cached_answer(const Survey *survey, const SurveyTask *task, int variants)
{
    SideResult *results = survey_cache_get(survey->arena, g_hash_table_lookup(survey->queue->keys, task), variants);

    for (int i = 0; results && i < variants; i++) {
        if (results[i].candidates.count != task->request.candidates.count)
            return NULL;
    }
    return results;
}

/* Returns the first task that has neither an answer nor an error, or NULL. They all go into the queue. */
static const SurveyTask *recall(Survey *survey, int variants)
{
    EACH (SurveyTask, task, survey->tasks) {
        if (!task->results && !task->error)
            task->results = cached_answer(survey, task, variants);
        if (!task->results && !task->error)
            g_queue_push_tail(&survey->queue->open, task);
    }
    return g_queue_peek_head(&survey->queue->open);
}

bool survey_run(Survey *survey, Experiment *experiment, const Trees *trees, const Notifier *notifier, GError **error)
{
    g_autoptr(GHashTable) keys = g_hash_table_new(NULL, NULL);
    SurveyQueue queue = {.keys = keys, .told_at = clock_seconds()};
    bool ok = true;

    if (survey->only_builds)
        return run_on_hosts(survey, experiment, trees, notifier, error);
    survey->queue = &queue;
    EACH (SurveyTask, task, survey->tasks)
        g_hash_table_insert(keys, task, (void *)survey_cache_key(survey->arena, experiment, task));
    if (recall(survey, list_length(experiment->variants))) {
        queue.all = (int)queue.open.length;
        notify(notifier, NOTICE_EVENT, "%s", survey->doing);
        survey_cache_trim();
        ok = run_on_hosts(survey, experiment, trees, notifier, error) &&
             (!recall(survey, list_length(experiment->variants)) ||
              error_set(error, ERROR_FAILED, "counts were removed from the cache before they could be read"));
    }
    g_queue_clear(&queue.open);
    survey->queue = NULL;
    return ok;
}
