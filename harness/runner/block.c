/*
 * Measures one block: in one job if its trials take turns, and otherwise in a job for each. A job's id follows from its
 * place, so a result that was never fetched is found again, and none is stored twice. Trials are paired only if they
 * ran in one job, or on one machine without a long gap; if not, the block starts again as a new attempt.
 */
#include "harness/runner/run.h"

#include <math.h>
#include <string.h>

#include "harness/base/text.h"
#include "harness/base/units.h"
#include "harness/load/trial_result.h"
#include "harness/plan/method.h"
#include "harness/plan/planner.h"

/* After so many failures in a row, a variant is not tried again in that cell. */
#define FAILURES_ENOUGH 3

/* After so many restarts with no block finished between them, the host is given up. */
#define RESTARTS_ENOUGH 4

/* What the runner itself may take between two trials, whatever the matrix says. */
#define LEAST_GAP 2.0

typedef struct {
    Worker *worker;
    Experiment *experiment;
    Block *block;
    const Cell *cell;
    const Trial *last; /* of this attempt */
    bool *measured;    /* by variant, in this attempt */
    TrialOrder order;
} Attempt;

static void read_attempt(Attempt *attempt)
{
    WITH_LOCK(attempt->worker->run);

    attempt->cell = list_at(attempt->experiment->cells, attempt->block->cell);
    attempt->order = (TrialOrder){attempt->experiment->matrix,
                                  attempt->cell,
                                  experiment_method(attempt->experiment, attempt->cell),
                                  MAX((int)facts_number(attempt->worker->machine->facts, "threads"), 1),
                                  (int)planner_block_seed(attempt->experiment, attempt->block),
                                  .profile = attempt->block->purpose == BLOCK_PROFILE};
    /* perf needs a server that runs undisturbed for some seconds. */
    if (attempt->order.profile)
        attempt->order.method = method_for_profile(attempt->experiment, attempt->cell);
    attempt->last = NULL;
    memset(attempt->measured, 0, sizeof(bool) * attempt->experiment->variants->len);
    EACH (Trial, trial, attempt->experiment->trials) {
        if (trial->block == attempt->block->index && trial->attempt == attempt->block->attempt) {
            attempt->last = trial;
            attempt->measured[trial->variant] = true;
        }
    }
}

typedef struct {
    int failures_in_a_row;
    bool has_settings, fatal;
} Record;

/* How a variant has done in this cell; `fatal` is about the whole host. */
static Record record_of(const Attempt *attempt, int variant)
{
    Record record = {0};
    WITH_LOCK(attempt->worker->run);

    EACH (Trial, trial, attempt->experiment->trials) {
        const Cell *cell = trial->variant == variant ? experiment_cell_of(attempt->experiment, trial) : NULL;

        record.fatal |= cell && trial_is_fatal(trial) && strcmp(cell->host, attempt->cell->host) == 0;
        if (cell == attempt->cell) {
            record.failures_in_a_row = trial_is_ok(trial) ? 0 : record.failures_in_a_row + 1;
            record.has_settings |= trial->settings != NULL;
        }
    }
    return record;
}

static bool is_wanted(const Attempt *attempt, const Variant *variant)
{
    const Build *build = attempt->worker->builds[variant->index];
    Record record = record_of(attempt, variant->index);

    if (attempt->measured[variant->index] || record.failures_in_a_row >= FAILURES_ENOUGH)
        return false;
    /* A sweep has other entries to spend its time on. */
    if (attempt->experiment->kind == KIND_ENTRY && record_of(attempt, 1).fatal)
        return false;
    if (experiment_is_tuning(attempt->experiment))
        return variant->point == NO_POINT || !(record.fatal || (build && build->error));
    return record_of(attempt, 0).failures_in_a_row < FAILURES_ENOUGH;
}

/* NULL when the attempt is whole. */
static const Variant *next_variant(const Attempt *attempt)
{
    for (int i = 0; i < attempt->block->size; i++) {
        const Variant *variant = list_at(attempt->experiment->variants, attempt->block->variants[i]);

        if (is_wanted(attempt, variant))
            return variant;
    }
    return NULL;
}

/* A grid point that cannot make its data is dropped, if the baseline shows that the workload is not to blame. */
static bool prepare_variant(const Attempt *attempt, const Variant *variant, GError **error)
{
    Worker *worker = attempt->worker;
    const Build *build = prepare_build(worker, variant, error);
    g_auto(Message) unused = {0};
    g_autoptr(GError) cause = NULL;

    if (!build || build->error || prepare_trial(worker, attempt->cell, variant, &unused, &cause))
        return build;
    if (variant->point == NO_POINT || !(error_is(cause, ERROR_FAILED) || error_is(cause, ERROR_INPUT))) {
        g_propagate_error(error, g_steal_pointer(&cause));
        return false;
    }
    if (!prepare_trial(worker, attempt->cell, list_at(attempt->experiment->variants, 0), &unused, error))
        return false;
    notify(worker->run->notifier, NOTICE_WARNING, "%s: %s", worker->options.label, cause->message);
    return prepare_record_failure(worker, variant, cause->message, error);
}

/* Everything is built and loaded first, so that the trials can follow each other at once. */
static bool prepare(Attempt *attempt, GError **error)
{
    g_autofree bool *in_block = g_new0(bool, attempt->experiment->variants->len);

    for (int i = 0; i < attempt->block->size; i++)
        in_block[attempt->block->variants[i]] = true;
    EACH (Variant, variant, attempt->experiment->variants) {
        if (in_block[variant->index] && !prepare_variant(attempt, variant, error))
            return false;
    }
    return true;
}

static bool takes_turns(const Attempt *attempt)
{
    return attempt->order.method.kind == METHOD_TURNS;
}

/* `variant` is the next that is wanted. */
static char *job_id(const Attempt *attempt, const Variant *variant)
{
    return g_strdup_printf("%s-%d-%d-%d", attempt->experiment->id, attempt->block->index, attempt->block->attempt,
                           takes_turns(attempt) ? 0 : variant->index);
}

/* A NULL variant stands for the whole block. */
static const char *describe(Arena *arena, const Attempt *attempt, const Variant *variant)
{
    static const char *const purposes[] = {"block", "confirming block", "profiled block"};

    return arena_printf(arena, "%s, %s %d%s%s", run_cell_name(arena, attempt->experiment, attempt->cell),
                        purposes[attempt->block->purpose], attempt->block->number, variant ? ": " : "",
                        variant ? variant->name : "");
}

static bool store_trial(Attempt *attempt, const Variant *variant, const Message *result, double seconds,
                        double ended_at, GError **error)
{
    Worker *worker = attempt->worker;
    g_autoptr(Arena) arena = arena_new();
    const Workload *workload = named_find(attempt->experiment->matrix->workloads, attempt->cell->workload);
    TrialResult parsed = trial_result_read(arena, workload_for(arena, workload, variant->spec), result, attempt->cell);
    Trial *trial = &parsed.trial;
    const char *times = message_get(result, "step_times", NULL);
    WITH_LOCK(worker->run);

    trial->block = attempt->block->index;
    trial->attempt = attempt->block->attempt;
    trial->variant = variant->index;
    trial->machine = worker->machine->index;
    trial->ended_at = ended_at;
    trial->seconds = seconds;
    if (times)
        pairs_set(arena, parsed.outputs, "step_times", times);
    if (!store_add_trial(worker->run->store, attempt->experiment, trial, parsed.outputs, parsed.progress, error))
        return false;
    attempt->last = experiment_add_trial(attempt->experiment, trial);
    attempt->measured[variant->index] = true;
    worker->healthy_at = clock_seconds();
    Metric shown = experiment_cell_metric(attempt->experiment, attempt->cell, METRIC_TPS);

    if (trial_is_ok(trial))
        notify(worker->run->notifier, NOTICE_TRIAL, trial->values[shown] < 100 ? "%s: %s: %.3g %s" : "%s: %s: %.0f %s",
               worker->options.label, describe(arena, attempt, variant), trial->values[shown], metric_info[shown].unit);
    else
        notify(worker->run->notifier, NOTICE_WARNING, "%s: %s: %s\n%s", worker->options.label,
               describe(arena, attempt, variant), trial_status_names[trial->status], trial->error);
    return true;
}

static double seconds_of(const Message *result)
{
    return (double)message_get_int(result, "elapsed_ms", 0) / 1000;
}

/* A block job's result has a part for each variant. If pgjoust was killed while it stored them, some are stored. */
static bool store_result(Attempt *attempt, const Variant *variant, const Message *result, double ended_at,
                         GError **error)
{
    int parts = 0, part = 0;

    for (const Field *field = NULL; (field = message_find(result, "instance", field));)
        parts++;
    if (!parts)
        return store_trial(attempt, variant, result, seconds_of(result), ended_at, error);
    for (const Field *field = NULL; (field = message_find(result, "instance", field)); part++) {
        g_auto(Message) own = {0};
        gint64 index;

        if (!parse_integer(field->value.data, &index) || index < 0 || index >= attempt->experiment->variants->len)
            return error_set(error, ERROR_FAILED, "the agent's result names no variant");
        message_part(result, "instance", part, &own);
        if (part == 0)
            message_add(&own, "step_times", message_get(result, "step_times", ""));
        if (!attempt->measured[index] && !store_trial(attempt, list_at(attempt->experiment->variants, (int)index), &own,
                                                      seconds_of(result) / parts, ended_at, error))
            return false;
    }
    return true;
}

static double longest_gap(const Attempt *attempt)
{
    return fmax(attempt->experiment->matrix->max_gap, LEAST_GAP);
}

static bool follows(const Attempt *attempt, double start)
{
    return !attempt->last || (!takes_turns(attempt) && attempt->last->machine == attempt->worker->machine->index &&
                              start - attempt->last->ended_at <= longest_gap(attempt));
}

static bool save_block(Attempt *attempt, int number, bool done, GError **error)
{
    Block *block = attempt->block, before = *block;
    WITH_LOCK(attempt->worker->run);

    block->attempt = number;
    block->done = done;
    if (store_put_blocks(attempt->worker->run->store, attempt->experiment, block->index, 1, error))
        return true;
    block->attempt = before.attempt;
    block->done = before.done;
    return false;
}

static bool start_again(Attempt *attempt, GError **error)
{
    notify(attempt->worker->run->notifier, NOTICE_EVENT, "%s: %s, %d client%s, block %d was broken, and starts again",
           attempt->worker->options.label, attempt->cell->workload, attempt->cell->clients,
           plural(attempt->cell->clients), attempt->block->number);
    if (!save_block(attempt, attempt->block->attempt + 1, false, error))
        return false;
    read_attempt(attempt);
    return ++attempt->worker->restarts < RESTARTS_ENOUGH ||
           error_set(error, ERROR_FAILED,
                     "a block was broken %d times in a row\ndetail: Its trials must follow each other on one machine, "
                     "within %s.\nhint: If the link to the host is slow, raise the matrix's \"max_gap\".",
                     RESTARTS_ENOUGH, format_duration(longest_gap(attempt)).text);
}

/* A job that ended on this machine while nobody listened. Only the host knows how long ago. */
static bool recover(Attempt *attempt, GError **error)
{
    const Variant *variant = next_variant(attempt);
    g_autofree char *id = variant ? job_id(attempt, variant) : NULL;
    g_auto(Message) result = {0};

    if (!id || !client_find_job(attempt->worker->client, id, &result, error))
        return !id;
    if (!result.count)
        return true;
    double ended_at = clock_epoch() - fmax((double)message_get_int(&result, "age", 0), 0);
    bool paired = takes_turns(attempt) || follows(attempt, ended_at - seconds_of(&result));

    /* The other half of a trial that another host drove is gone. */
    if (message_find(&result, "fault", NULL) || attempt->worker->driver)
        return client_forget_job(attempt->worker->client, id, error);
    return store_result(attempt, variant, &result, ended_at, error) && (paired || start_again(attempt, error)) &&
           client_forget_job(attempt->worker->client, id, error);
}

/* For the next variant that is wanted, or in turns for all that are. */
static bool make_request(const Attempt *attempt, const Variant *next, Message *request, GError **error)
{
    g_autoptr(GPtrArray) variants = g_ptr_array_new();

    for (int i = 0; i < attempt->block->size; i++) {
        Variant *variant = list_at(attempt->experiment->variants, attempt->block->variants[i]);

        if (variant == next || (takes_turns(attempt) && is_wanted(attempt, variant)))
            g_ptr_array_add(variants, variant);
    }
    if (attempt->order.method.kind != METHOD_TIMED)
        request_begin_block(request, &attempt->order, list_length(variants));
    EACH (Variant, variant, variants) {
        bool with_settings = variant->point == NO_POINT && !record_of(attempt, variant->index).has_settings;

        if (!prepare_load(attempt->worker, &attempt->order, variant, with_settings, request, error))
            return false;
    }
    return true;
}

/* A link may stall before the job or after it, so each end of a gap is taken at its worst. */
static bool measure(Attempt *attempt, const Variant *variant, GError **error)
{
    Worker *worker = attempt->worker;
    g_autoptr(Arena) arena = arena_new();
    const char *id = arena_take(arena, job_id(attempt, variant));
    const char *kind = attempt->order.method.kind == METHOD_TIMED ? "trial" : "block";
    const char *doing = describe(arena, attempt, takes_turns(attempt) ? NULL : variant);
    g_auto(Message) request = {0}, result = {0};

    if (!make_request(attempt, variant, &request, error))
        return false;
    double sent = clock_epoch();

    if (!(worker->driver ? remote_load_run(worker, id, &request, doing, &result, error)
                         : client_run_job(worker->client, id, kind, &request, doing, &result, error))) {
        if (error_is(*error, ERROR_FAILED) && g_str_has_suffix((*error)->message, " is full"))
            error_append(error,
                         "\ndetail: The trial was %s. What it wrote has been removed.\nhint: Free some space, use "
                         "shorter trials, or give the host a \"work\" folder on a larger disk.",
                         doing);
        return false;
    }
    double seconds = seconds_of(&result);
    bool paired = follows(attempt, clock_epoch() - seconds);

    return store_result(attempt, variant, &result, fmin(sent + seconds, clock_epoch()), error) &&
           (paired || start_again(attempt, error)) && client_forget_job(worker->client, id, error);
}

bool block_run(Worker *worker, Block *block, GError **error)
{
    Experiment *experiment = worker->run->experiment;
    g_autofree bool *measured = g_new0(bool, experiment->variants->len);
    Attempt attempt = {worker, experiment, block, .measured = measured};

    read_attempt(&attempt);
    if (!prepare(&attempt, error) || !pilot_cell(worker, block, attempt.order, error))
        return false;
    read_attempt(&attempt);
    if (!recover(&attempt, error))
        return false;
    for (const Variant *variant; (variant = next_variant(&attempt));) {
        if (!(follows(&attempt, clock_epoch()) ? measure(&attempt, variant, error) : start_again(&attempt, error)))
            return false;
    }
    worker->restarts = 0;
    return save_block(&attempt, block->attempt, true, error);
}
