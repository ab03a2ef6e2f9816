/*
 * The block job plays a list of steps over its sides. It is the only job that measures. With several rows, it plays
 * them for one row after another, and a side that has only read leaves its server to the next row.
 *
 * A request lists its steps in this order, and may leave out those in brackets. A side that fails is closed at once,
 * and the others go on.
 *
 *     restore                          restores the copies of the data, and starts the links that `layout` asks for
 *     (flush)                          waits for the links, and flushes the disk
 *     start                            starts the servers, and plays the opening actions
 *     connect                          lets the work connect
 *     (warmup), (measure), (explain)   each play turns. A lone side has one long turn. Instruments watch only measure.
 *     stop                             ends the work and the servers
 *
 * With a load from another host, that host plays each phase as a block of its own, whose instance is remote.
 */
#include "harness/agent/session/job.h"

#include <string.h>

#include "harness/agent/instrument/instrument.h"
#include "harness/agent/measure/parallel.h"
#include "harness/agent/measure/scheduler.h"
#include "harness/agent/os/heartbeat.h"

#define USUAL_SAMPLE_MS 200

/* A phase is spoiled if the host was frozen for so many seconds, and for so large a part of it. */
#define FROZEN_SECONDS 0.2
#define FROZEN_SHARE 0.05

/* No further row is begun after so many seconds, or once the results have so many bytes. */
#define ENOUGH_SECONDS 30
#define ENOUGH_BYTES (PROTOCOL_MAX_FRAME / 4)

/* One row of a block. */
typedef struct {
    Job *job;
    const BlockRequest *request;
    Side *sides;
    size_t count;
    unsigned random;
    const bool *chosen; /* for each step, whether the request has it */
    const Side *first_row;
    Path times; /* a line for each step of that */
} Block;

/* Sides that start from the same data get copies of their own. */
static bool restore(Block *block, Side *side, Fault *fault)
{
    int copy = 0;

    for (const Side *other = block->sides; other < side && side->request->common.data; other++)
        copy += strcmp(other->request->common.data, side->request->common.data) == 0;
    return side_open(side, (size_t)(side - block->sides), copy, fault);
}

static bool flush(Block *block, Fault *fault)
{
    bool restored = false;

    (void)fault;
    for (size_t i = 0; i < block->count; i++) {
        side_await_link(&block->sides[i]);
        restored |= !block->sides[i].inherited;
    }
    if (restored)
        restore_flush(block->job->work);
    return true;
}

static bool start(Block *block, Side *side, Fault *fault)
{
    (void)block;
    side_start(side);
    instruments_call(side, MOMENT_SERVER_START);
    side_play_opening(side);
    return side->result->status == RUN_OK || scheduler_close(side, fault);
}

static bool connect_work(Block *block, Side *side, Fault *fault)
{
    (void)block;
    return !side->work->connect || side->work->connect(side) || scheduler_close(side, fault);
}

static bool has_hung(const Block *block)
{
    for (size_t i = 0; i < block->count; i++) {
        if (block->sides[i].result->status == RUN_HUNG)
            return true;
    }
    return false;
}

/* The time for which the host was frozen would count against one side. So the client has the block played again. */
static bool play_phase(Block *block, PhaseKind kind, Fault *fault)
{
    const BlockRequest *request = block->request;
    Phase phase = {.kind = kind,
                   .seconds = (double)(kind == PHASE_WARMUP ? request->warmup_ms : request->measure_ms) / 1000,
                   .turn = (double)request->turn_ms / 1000,
                   .sample_every = (double)(request->sample_ms > 0 ? request->sample_ms : USUAL_SAMPLE_MS) / 1000,
                   .random = &block->random};

    job_note(block->job, kind == PHASE_WARMUP ? "warmup" : "measure");
    Heartbeat heartbeat = heartbeat_start();
    double start = clock_now();
    bool ok = scheduler_play(block->sides, block->count, phase, fault);
    double frozen = heartbeat_stop(heartbeat);

    if (ok && !request->at_once && frozen > FROZEN_SECONDS && frozen > FROZEN_SHARE * (clock_now() - start) &&
        (kind != PHASE_WARMUP || has_hung(block)))
        return fault_set(fault, "the host was frozen for %.1f s during a block", frozen);
    return ok;
}

static bool warm_up(Block *block, Fault *fault)
{
    return play_phase(block, PHASE_WARMUP, fault);
}

static bool measure(Block *block, Fault *fault)
{
    return play_phase(block, PHASE_MEASURE, fault);
}

static bool explain(Block *block, Fault *fault)
{
    return play_phase(block, PHASE_EXPLAIN, fault);
}

static bool stop(Block *block, Side *side, Fault *fault)
{
    (void)block;
    return scheduler_close(side, fault);
}

/* A step acts on each side by itself, or on all together. A request keeps their order, and may leave some out. */
static const struct {
    const char *verb;
    bool needed;
    bool (*each)(Block *block, Side *side, Fault *fault);
    bool (*all)(Block *block, Fault *fault);
} steps[] = {
    {.verb = "restore", .needed = true, .each = restore},
    {.verb = "flush", .all = flush},
    {.verb = "start", .needed = true, .each = start},
    {.verb = "connect", .needed = true, .each = connect_work},
    {.verb = "warmup", .all = warm_up},
    {.verb = "measure", .all = measure},
    {.verb = "explain", .all = explain},
    {.verb = "stop", .needed = true, .each = stop},
};
#define N_STEPS (sizeof steps / sizeof *steps)

/* Marks the steps that the request has. */
static bool choose_steps(Texts verbs, bool *chosen, Fault *fault)
{
    size_t next = 0;

    for (size_t i = 0; i < N_STEPS; i++) {
        chosen[i] = next < verbs.count && strcmp(verbs.items[next], steps[i].verb) == 0;
        next += chosen[i];
        if (steps[i].needed && !chosen[i])
            return fault_set_code(fault, FAULT_HOPELESS, "the block lacks the step \"%s\"", steps[i].verb);
    }
    return next == verbs.count ||
           fault_set_code(fault, FAULT_HOPELESS, "the step \"%.80s\" is not possible", verbs.items[next]);
}

static bool play_step(Block *block, size_t step, Fault *fault)
{
    if (steps[step].all)
        return steps[step].all(block, fault);
    for (size_t i = 0; i < block->count; i++) {
        if (!block->sides[i].closed && !steps[step].each(block, &block->sides[i], fault))
            return false;
    }
    return true;
}

static void note_time(Block *block, const char *what, double since)
{
    if (block->sides == block->first_row)
        block->times = path_format("%s%s: %.0f ms\n", block->times.text, what, (clock_now() - since) * 1000);
}

/* Plays the chosen steps from `first` up to, but not including, `end`. */
static bool play_steps(Block *block, size_t first, size_t end, Fault *fault)
{
    for (size_t step = first; step < end; step++) {
        double since = clock_now();

        if (!block->chosen[step])
            continue;
        if (!play_step(block, step, fault))
            return false;
        note_time(block, steps[step].verb, since);
    }
    return true;
}

/* For parallel_play(). The first step is left out, since sides share the aliases that it makes. */
static bool play_alone(Side *side, void *whole, Fault *fault)
{
    Block block = *(Block *)whole;

    block.sides = side;
    block.count = 1;
    return play_steps(&block, 1, N_STEPS, fault);
}

static bool play_all(Block *block, Fault *fault)
{
    long long at_once = block->request->at_once;

    if (at_once <= 0)
        return play_steps(block, 0, N_STEPS, fault);
    if (!play_steps(block, 0, 1, fault))
        return false;
    double since = clock_now();
    bool ok = parallel_play(block->sides, block->count, (size_t)at_once, play_alone, block, fault);

    note_time(block, "the rest, side by side", since);
    return ok;
}

/* Each later row gets a request of its own, which differs in its lengths. */
static const BlockRequest *request_of_row(const Block *block, size_t row)
{
    if (row == 0)
        return block->request;
    BlockRequest *request = pool_new(block->job->pool, sizeof *request);

    *request = *block->request;
    request->turn_ms = request->later_rows.items[row - 1].turn_ms;
    request->warmup_ms = request->later_rows.items[row - 1].warmup_ms;
    request->measure_ms = request->later_rows.items[row - 1].measure_ms;
    return request;
}

static bool make_sides(Block *block, BlockResult *result, Fault *fault)
{
    const BlockRequest *whole = block->request;
    Pool *pool = block->job->pool;
    size_t all = whole->sides.count, rows = 1 + whole->later_rows.count;

    block->count = all / rows;
    if (block->count > PROTOCOL_MAX_SIDES || (block->count > 1 && whole->turn_ms <= 0 && whole->at_once <= 0))
        return fault_set_code(fault, FAULT_HOPELESS, "a block has too many sides, or no length for their turns");
    if (all % rows || (rows > 1 && (!all || whole->at_once > 0)))
        return fault_set_code(fault, FAULT_HOPELESS, "a block's rows do not fit its sides");
    block->first_row = block->sides = pool_new(pool, all * sizeof(Side));
    result->sides.items = pool_new(pool, all * sizeof(SideResult));
    for (size_t i = 0; i < all; i++) {
        const SideRequest *request = &whole->sides.items[i];
        const Work *work = work_find(request->work);

        if (!work)
            return fault_set_code(fault, FAULT_HOPELESS, "a side has no known kind of work");
        result->sides.items[i].label = request->label;
        block->sides[i] = (Side){.job = block->job,
                                 .block = request_of_row(block, i / block->count),
                                 .request = request,
                                 .result = &result->sides.items[i],
                                 .heir = i + block->count < all ? &block->sides[i + block->count] : NULL,
                                 .work = work,
                                 .work_state = pool_new(pool, work->state_size)};
    }
    return true;
}

static size_t size_of_results(const Block *block)
{
    Message message = {0};
    Buffer bytes = {0};

    for (size_t i = 0; i < block->count; i++)
        record_encode(&SideResult_spec, block->sides[i].result, &message);
    message_encode(&message, &bytes);
    size_t size = bytes.size;

    buffer_clear(&bytes);
    message_clear(&message);
    return size;
}

static bool abandon_row(Block *block, Fault *fault)
{
    for (size_t i = 0; i < block->count; i++) {
        if (block->sides[i].inherited && !side_abandon(&block->sides[i], fault))
            return false;
    }
    return true;
}

static bool play_rows(Block *block, BlockResult *result, double begun, Fault *fault)
{
    for (size_t size = 0; play_all(block, fault);) {
        result->sides.count += block->count;
        if (!block->count || !block->sides->heir)
            return true;
        size += size_of_results(block);
        block->sides += block->count;
        block->request = block->sides->block;
        if (size > ENOUGH_BYTES || clock_now() - begun > ENOUGH_SECONDS)
            return abandon_row(block, fault);
    }
    return false;
}

bool job_block(Job *job, Fault *fault)
{
    const BlockRequest *request = job->request;
    BlockResult *result = job->result;
    bool chosen[N_STEPS] = {0};
    Block block = {.job = job, .request = request, .random = (unsigned)request->seed, .chosen = chosen};
    double begun = clock_now();

    if (!choose_steps(request->steps, chosen, fault) || !make_sides(&block, result, fault) ||
        !play_rows(&block, result, begun, fault))
        return false;
    result->elapsed_ms = (long long)((clock_now() - begun) * 1000);
    result->step_times = job_keep(job, block.times.text);
    return true;
}
