/*
 * Measures one block: in one job if its trials take turns or are counted, and otherwise in a job for each. A job's id
 * follows from its place, so a result that was never fetched is found again, and none is stored twice. Trials are
 * paired only if they ran in one job, or on one machine without a long gap; if not, the block starts again as a new
 * attempt.
 */
#include "harness/runner/company.h"

#include <math.h>

#include "harness/base/text.h"
#include "harness/base/units.h"
#include "harness/load/trial_result.h"

/* After so many restarts with no block finished between them, the host is given up. */
#define RESTARTS_ENOUGH 4

/* What the runner itself may take between two trials, whatever the matrix says. */
#define LEAST_GAP 2.0

/* `variant` is the next that is wanted. */
static char *job_id(const Attempt *attempt, const Variant *variant)
{
    return g_strdup_printf("%s-%d-%d-%d", attempt->experiment->id, attempt->block->index, attempt->block->attempt,
                           attempt_is_one_job(attempt) ? 0 : variant->index);
}

/* A NULL variant stands for the whole block. */
static const char *describe(Arena *arena, const Attempt *attempt, const Variant *variant)
{
    static const char *const purposes[N_PURPOSES] = {"block", "confirming block", "profiled block", "counted block",
                                                     "traced block"};

    if (attempt->order.aim == AIM_PILOT)
        return arena_printf(arena, "%s, pilot run: %s", run_cell_name(arena, attempt->experiment, attempt->cell),
                            variant->name);
    return arena_printf(arena, "%s, %s %d%s%s", run_cell_name(arena, attempt->experiment, attempt->cell),
                        purposes[attempt->block->purpose], attempt->block->number, variant ? ": " : "",
                        variant ? variant->name : "");
}

static bool store_trial(Attempt *attempt, const Variant *variant, const SideResult *side, const char *times,
                        double seconds, double ended_at, GError **error)
{
    Worker *worker = attempt->worker;
    g_autoptr(Arena) arena = arena_new();
    const Workload *workload = experiment_workload(attempt->experiment, attempt->cell);
    TrialResult parsed = trial_result_read(arena, workload_for(arena, workload, variant->spec), side, &attempt->order);
    Trial *trial = &parsed.trial;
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
    Metric shown = experiment_cell_metric(attempt->experiment, attempt->cell,
                                          attempt->order.method.counted ? METRIC_INSTRUCTIONS : METRIC_TPS);

    if (trial_is_ok(trial))
        notify(worker->run->notifier, NOTICE_TRIAL, trial->values[shown] < 100 ? "%s: %s: %.3g %s" : "%s: %s: %.0f %s",
               worker->options.label, describe(arena, attempt, variant), trial->values[shown], metric_info[shown].unit);
    else
        notify(worker->run->notifier, NOTICE_WARNING, "%s: %s: %s\n%s", worker->options.label,
               describe(arena, attempt, variant), trial_status_names[trial->status], trial->error);
    return true;
}

static double seconds_of(const BlockResult *result)
{
    return (double)result->elapsed_ms / 1000;
}

/*
 * Stores the sides of the block that has this place in the job. If pgjoust was killed while it did so, some are stored
 * already.
 */
static bool store_result(Attempt *attempt, int place, const BlockResult *result, double ended_at, GError **error)
{
    const GPtrArray *variants = attempt->experiment->variants;

    for (size_t i = 0; i < result->sides.count; i++) {
        const SideResult *side = &result->sides.items[i];
        int variant = (int)(side->label % variants->len);

        if (side->label < 0 || (side->label >= variants->len && !attempt_is_one_job(attempt)))
            return error_set(error, ERROR_FAILED, "the agent's result names no variant");
        if (side->label / variants->len == place && !attempt->measured[variant] &&
            !store_trial(attempt, list_at(variants, variant), side, i ? NULL : result->step_times,
                         seconds_of(result) / (double)result->sides.count, ended_at, error))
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
    /* A count does not drift, but another machine may have other libraries. */
    if (attempt->last && attempt->order.method.counted)
        return attempt->last->machine == attempt->worker->machine->index;
    return !attempt->last ||
           (!attempt_is_one_job(attempt) && attempt->last->machine == attempt->worker->machine->index &&
            start - attempt->last->ended_at <= longest_gap(attempt));
}

bool block_save(Worker *worker, Block *block, int attempt, bool done, GError **error)
{
    Block before = *block;

    block->attempt = attempt;
    block->done = done;
    if (store_put_blocks(worker->run->store, worker->run->experiment, block->index, 1, error))
        return true;
    block->attempt = before.attempt;
    block->done = before.done;
    return false;
}

static bool save_block(Attempt *attempt, int number, bool done, GError **error)
{
    WITH_LOCK(attempt->worker->run);

    return block_save(attempt->worker, attempt->block, number, done, error);
}

/* If pgjoust is killed before the last step, the trials stand in this attempt, which then starts again. */
bool block_store_failures(Worker *worker, Block *block, const GPtrArray *sides, GError **error)
{
    Experiment *experiment = worker->run->experiment;
    g_autofree bool *measured = g_new0(bool, experiment->variants->len);
    Attempt attempt = {.worker = worker, .experiment = experiment, .block = block, .measured = measured};

    attempt_read(&attempt);
    attempt.order.aim = AIM_PILOT;
    attempt.order.method.counted = false;
    EACH (SideResult, side, sides) {
        BlockResult result = {.sides = {.items = side, .count = 1}};

        if (!store_result(&attempt, 0, &result, clock_epoch(), error))
            return false;
    }
    return !sides->len || save_block(&attempt, block->attempt + 1, false, error);
}

static bool start_again(Attempt *attempt, GError **error)
{
    notify(attempt->worker->run->notifier, NOTICE_EVENT, "%s: %s, %d client%s, block %d was broken, and starts again",
           attempt->worker->options.label, attempt->cell->workload, attempt->cell->clients,
           plural(attempt->cell->clients), attempt->block->number);
    if (!save_block(attempt, attempt->block->attempt + 1, false, error))
        return false;
    attempt_read(attempt);
    return ++attempt->worker->restarts < RESTARTS_ENOUGH ||
           error_set(error, ERROR_FAILED,
                     "a block was broken %d times in a row\ndetail: Its trials must follow each other on one machine, "
                     "within %s.\nhint: If the link to the host is slow, raise the matrix's \"max_gap\".",
                     RESTARTS_ENOUGH, format_duration(longest_gap(attempt)).text);
}

/* A job that ended on this machine while nobody listened. Only the host knows how long ago. */
static bool recover(Attempt *attempt, GError **error)
{
    const Variant *variant = attempt_next_variant(attempt);
    g_autofree char *id = variant ? job_id(attempt, variant) : NULL;
    g_autoptr(Arena) arena = arena_new();
    g_auto(Message) found = {0};
    BlockResult result;

    if (!id || !client_find_job(attempt->worker->client, id, &found, error))
        return !id;
    if (!found.count)
        return true;
    /* The other half of a trial that another host drove is gone. */
    if (attempt->worker->driver)
        return client_forget_job(attempt->worker->client, id, error);
    if (!client_read_result(arena, JOB_BLOCK, &found, &result, error))
        return false;
    double ended_at = clock_epoch() - fmax((double)message_get_int(&found, "age", 0), 0);
    bool paired = attempt_is_one_job(attempt) || follows(attempt, ended_at - seconds_of(&result));

    return store_result(attempt, 0, &result, ended_at, error) && (paired || start_again(attempt, error)) &&
           client_forget_job(attempt->worker->client, id, error);
}

/* A link may stall before the job or after it, so each end of a gap is taken at its worst. */
static bool submit(const Company *company, const Variant *variant, GError **error)
{
    Attempt *attempt = list_at(company->attempts, 0);
    Worker *worker = attempt->worker;
    const char *id = arena_take(company->arena, job_id(attempt, variant));
    const char *doing = describe(company->arena, attempt, attempt_is_one_job(attempt) ? NULL : variant);
    double sent = clock_epoch();
    BlockResult result;

    if (!block_submit(worker, company->arena, id, &attempt->order, (SideOrder *)(void *)company->sides->data,
                      (int)company->sides->len, doing, &result, error))
        return false;
    double seconds = seconds_of(&result);
    bool paired = follows(attempt, clock_epoch() - seconds);

    for (int i = 0; i < list_length(company->attempts); i++) {
        if (!store_result(list_at(company->attempts, i), i, &result, fmin(sent + seconds, clock_epoch()), error))
            return false;
    }
    return (paired || start_again(attempt, error)) && client_forget_job(worker->client, id, error);
}

static bool measure(Attempt *attempt, const Variant *variant, GError **error)
{
    g_autoptr(Arena) arena = arena_new();
    g_autoptr(GArray) sides = g_array_new(FALSE, FALSE, sizeof(SideOrder));
    SideOrder *own = ARENA_NEW(arena, SideOrder, attempt->block->size);
    Company company = {.arena = arena,
                       .attempts = arena_list_of(arena, attempt),
                       .sides = sides,
                       .width = attempt_choose_sides(attempt, variant, own)};

    g_array_append_vals(sides, own, (guint)company.width);
    bool ok = company_gather(&company, error) && submit(&company, variant, error);

    company_dismiss(&company);
    return ok;
}

static bool complete(Attempt *attempt, GError **error)
{
    for (const Variant *variant; (variant = attempt_next_variant(attempt));) {
        if (!(follows(attempt, clock_epoch()) ? measure(attempt, variant, error) : start_again(attempt, error)))
            return false;
    }
    return true;
}

bool block_run(Worker *worker, Block *block, GError **error)
{
    Experiment *experiment = worker->run->experiment;
    g_autofree bool *measured = g_new0(bool, experiment->variants->len);
    Attempt attempt = {worker, experiment, block, .measured = measured};

    attempt_read(&attempt);
    if (!attempt_prepare(&attempt, error) || !pilot_cell(worker, block, attempt.order, error))
        return false;
    for (bool stands = false; !stands;) {
        attempt_read(&attempt);
        if (!recover(&attempt, error) || !complete(&attempt, error) ||
            !audit_block(worker, block, &attempt.order.method, &stands, error))
            return false;
    }
    worker->restarts = 0;
    return true;
}
