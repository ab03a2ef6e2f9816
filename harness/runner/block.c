/*
 * Measures one block: in one job if its trials take turns or are counted, and otherwise in a job for each. A job that
 * counts also takes the trials of the next blocks, as far as the host has CPUs to spare, and one of a suite takes those
 * of its other rows. A job's id follows from its place, so a result that was never fetched is found again, and none is
 * stored twice. Trials are paired only if they ran in one job, or on one machine without a long gap; if not, the block
 * starts again as a new attempt.
 */
#include "harness/runner/run.h"

#include <math.h>
#include <string.h>

#include "harness/base/text.h"
#include "harness/base/units.h"
#include "harness/load/counting.h"
#include "harness/load/trial_result.h"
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

static bool is_wanted(const Attempt *attempt, const Variant *variant)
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

/* Everything is built and loaded first, so that the trials can follow each other at once. */
static bool prepare(Attempt *attempt, GError **error)
{
    EACH (Variant, variant, attempt->experiment->variants) {
        if (block_has(attempt->block, variant->index) && !prepare_variant(attempt, variant, error))
            return false;
    }
    return true;
}

static bool is_one_job(const Attempt *attempt)
{
    return attempt->order.method.kind == METHOD_TURNS ||
           (attempt->order.method.counted && attempt->block->size <= PROTOCOL_MAX_SIDES);
}

/* `variant` is the next that is wanted. */
static char *job_id(const Attempt *attempt, const Variant *variant)
{
    return g_strdup_printf("%s-%d-%d-%d", attempt->experiment->id, attempt->block->index, attempt->block->attempt,
                           is_one_job(attempt) ? 0 : variant->index);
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
    const Workload *workload = matrix_workload(attempt->experiment->matrix, attempt->cell->workload);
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

        if (side->label < 0 || (side->label >= variants->len && !is_one_job(attempt)))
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
    return !attempt->last || (!is_one_job(attempt) && attempt->last->machine == attempt->worker->machine->index &&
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

    read_attempt(&attempt);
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
    bool paired = is_one_job(attempt) || follows(attempt, ended_at - seconds_of(&result));

    return store_result(attempt, 0, &result, ended_at, error) && (paired || start_again(attempt, error)) &&
           client_forget_job(attempt->worker->client, id, error);
}

/* The next variant that is wanted, or all that are if they share a job. Returns how many. */
static int choose_sides(const Attempt *attempt, const Variant *next, SideOrder *sides)
{
    int count = 0;

    for (int i = 0; i < attempt->block->size; i++) {
        const Variant *variant = list_at(attempt->experiment->variants, attempt->block->variants[i]);

        if (variant == next || (is_one_job(attempt) && is_wanted(attempt, variant)))
            sides[count++] = (SideOrder){.variant = variant,
                                         .with_settings = variant->point == NO_POINT &&
                                                          !record_of(attempt, variant->index).has_settings};
    }
    return count;
}

static const char *steps_of(const Attempt *attempt)
{
    const Workload *workload = experiment_workload(attempt->experiment, attempt->cell);

    return workload->kind->engine->steps(&attempt->order, workload);
}

/* The blocks that share one job, and their sides. */
typedef struct {
    Arena *arena;
    GPtrArray *attempts; /* Attempt: the one that is being run, and then its companions */
    GArray *sides;       /* SideOrder */
    int width;           /* the first one's sides */
    size_t size;         /* for cell_can_follow() */
} Company;

/*
 * Takes a block that may join from the queue, so that no other worker gets it meanwhile. A job that counts takes the
 * next one, unless a pool has other machines for that. Rows share a job only if their blocks have the same number, so
 * blocks of different numbers stay independent.
 */
static Block *take_companion(Company *company)
{
    const Attempt *first = list_at(company->attempts, 0);
    HostQueue *queue = first->worker->queue;
    WITH_LOCK(first->worker->run);

    for (GList *link = queue->open.head; link; link = link->next) {
        Block *block = link->data;
        const Cell *cell = list_at(first->experiment->cells, block->cell);
        bool ready = experiment_has_method(first->experiment, cell);

        if (first->order.method.counted && (!ready || queue->host->urls->len > 1))
            return NULL;
        if (!first->order.method.counted && block->group != first->block->group)
            return NULL;
        if (first->order.method.counted ||
            (ready && block->number == first->block->number && block->purpose == first->block->purpose &&
             cell_can_follow(first->experiment, first->cell, cell, company->width, &company->size))) {
            g_queue_delete_link(&queue->open, link);
            queue->taken++;
            return block;
        }
    }
    return NULL;
}

/* A block that has been measured has nothing left to do when it is taken again, but to be checked. */
static void return_companions(const Company *company)
{
    Worker *worker = ((const Attempt *)list_at(company->attempts, 0))->worker;
    WITH_LOCK(worker->run);

    for (int i = list_length(company->attempts) - 1; i > 0; i--) {
        g_queue_push_head(&worker->queue->open, ((const Attempt *)list_at(company->attempts, i))->block);
        worker->queue->taken--;
    }
}

static void add_side(Company *company, const Attempt *attempt, SideOrder side)
{
    side.order = &attempt->order;
    side.block = list_length(company->attempts) - 1;
    g_array_append_val(company->sides, side);
}

/* A row takes over the first one's servers, so it must want the same variants. */
static void add_row(Company *company, const Attempt *next)
{
    SideOrder *own = ARENA_NEW(company->arena, SideOrder, next->block->size);
    bool fits =
        !next->last && next->order.method.kind == METHOD_TURNS && choose_sides(next, NULL, own) == company->width;

    for (int i = 0; i < company->width; i++) {
        const Variant *variant = g_array_index(company->sides, SideOrder, i).variant;

        fits &= block_has(next->block, variant->index) && is_wanted(next, variant);
    }
    for (int i = 0; fits && i < company->width * company->width; i++) {
        if (own[i % company->width].variant == g_array_index(company->sides, SideOrder, i / company->width).variant)
            add_side(company, next, own[i % company->width]);
    }
}

/* A job that counts takes more blocks until it has a side for each CPU. Sets `room` to 0 when it is full. */
static bool add_counted(Company *company, Attempt *next, int *room, GError **error)
{
    const Attempt *first = list_at(company->attempts, 0);
    SideOrder *own = ARENA_NEW(company->arena, SideOrder, next->block->size);

    *room = MIN(*room, worker_counts_at_once(first->worker, next->cell));
    if ((int)company->sides->len + next->block->size > *room || !next->order.method.counted || next->last ||
        strcmp(steps_of(next), steps_of(first)) != 0) {
        *room = 0;
        return true;
    }
    if (!prepare(next, error))
        return false;
    for (int i = 0, count = choose_sides(next, NULL, own); i < count; i++) {
        own[i].with_settings &= next->cell != first->cell;
        add_side(company, next, own[i]);
    }
    return true;
}

static bool add_companions(Company *company, GError **error)
{
    const Attempt *first = list_at(company->attempts, 0);
    bool counted = first->order.method.counted;
    int room = counted ? worker_counts_at_once(first->worker, first->cell)
                       : first->order.method.kind == METHOD_TURNS &&
                             experiment_workload(first->experiment, first->cell)->shared_servers;

    for (Block *block; room > 0 && (block = take_companion(company));) {
        Attempt *next = ARENA_NEW(company->arena, Attempt, 1);

        *next = (Attempt){.worker = first->worker,
                          .experiment = first->experiment,
                          .block = block,
                          .measured = ARENA_NEW(company->arena, bool, first->experiment->variants->len)};
        g_ptr_array_add(company->attempts, next);
        read_attempt(next);
        if (!counted)
            add_row(company, next);
        else if (!add_counted(company, next, &room, error))
            return false;
    }
    return true;
}

/* A link may stall before the job or after it, so each end of a gap is taken at its worst. */
static bool submit(const Company *company, const Variant *variant, GError **error)
{
    Attempt *attempt = list_at(company->attempts, 0);
    Worker *worker = attempt->worker;
    const char *id = arena_take(company->arena, job_id(attempt, variant));
    const char *doing = describe(company->arena, attempt, is_one_job(attempt) ? NULL : variant);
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
                       .width = choose_sides(attempt, variant, own)};

    g_array_append_vals(sides, own, (guint)company.width);
    bool ok = add_companions(&company, error) && submit(&company, variant, error);

    return_companions(&company);
    return ok;
}

static bool complete(Attempt *attempt, GError **error)
{
    for (const Variant *variant; (variant = next_variant(attempt));) {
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

    read_attempt(&attempt);
    if (!prepare(&attempt, error) || !pilot_cell(worker, block, attempt.order, error))
        return false;
    for (bool stands = false; !stands;) {
        read_attempt(&attempt);
        if (!recover(&attempt, error) || !complete(&attempt, error) ||
            !audit_block(worker, block, &attempt.order.method, &stands, error))
            return false;
    }
    worker->restarts = 0;
    return true;
}
