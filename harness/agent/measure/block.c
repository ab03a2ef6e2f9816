/*
 * The block job plays a list of steps over instances. A "step" field is a verb and the instances that it is for, such
 * as "start 0 1". After the job's own fields, each "instance" field begins one instance's part; so it does in the
 * result, with the same value.
 */
#include "harness/agent/session/job.h"

#include <stdlib.h>
#include <string.h>

#include "harness/agent/data/restore.h"
#include "harness/agent/measure/coverage.h"
#include "harness/agent/measure/execution_turns.h"
#include "harness/agent/measure/perf.h"
#include "harness/agent/measure/turns.h"

typedef struct {
    Job *job;
    Side *sides;
    size_t count;
    unsigned random;
} Block;

/* The instances that a step names, but for those that have failed. */
typedef struct {
    Side *items[PROTOCOL_MAX_INSTANCES];
    size_t count;
} Chosen;

static double seconds_of(const Block *block, const char *field, long long fallback)
{
    long long milliseconds = message_get_int(block->job->request, field, fallback);

    return (double)(milliseconds > 0 ? milliseconds : fallback) / 1000;
}

/* Instances that start from the same data get copies of their own. */
static bool restore(Block *block, Side *side, Fault *fault)
{
    int copy = 0;

    for (const Side *other = block->sides; other < side; other++)
        copy += strcmp(message_get(&other->request, "data", ""), message_get(&side->request, "data", "")) == 0;
    side->opened =
        folder_make(side->job.scratch.text, fault) && instance_open(&side->instance, &side->job, copy, fault);
    side->instance.server.terse = block->count > 1;
    return side->opened && instance_restore(&side->instance, fault);
}

static bool flush(Block *block, const Chosen *chosen, Fault *fault)
{
    (void)fault;
    for (size_t i = 0; i < chosen->count; i++)
        instance_await_link(&chosen->items[i]->instance);
    restore_flush(block->job->work);
    return true;
}

static bool start(Block *block, Side *side, Fault *fault)
{
    (void)block;
    instance_start(&side->instance);
    return !side->instance.failure || side_close(side, fault);
}

static bool connect_load(Block *block, Side *side, Fault *fault)
{
    side->instance.step = "load";
    tally_begin(&side->tally, side->instance.server.drivers.text, seconds_of(block, "measure_ms", 1000),
                (int)message_get_int(block->job->request, "slices", 1), block->count == 1);
    return load_start(&side->load, &side->instance.server) || side_close(side, fault);
}

static bool watch(Block *block, Side *side, Fault *fault)
{
    (void)block, (void)fault;
    probes_start(&side->probes, &side->instance.server);
    side->usage.driver_cpu = -load_driver_cpu(&side->load);
    if (side->load.server)
        coverage_begin(&side->instance);
    return true;
}

static bool play_turns(Block *block, const Chosen *chosen, bool measured, Fault *fault)
{
    TurnPlan plan = {seconds_of(block, measured ? "measure_ms" : "warmup_ms", measured ? 1000 : 20),
                     seconds_of(block, "turn_ms", 20), seconds_of(block, "sample_ms", 200), measured, &block->random};

    for (size_t i = 0; i < chosen->count; i++) {
        if (!chosen->items[i]->load.server)
            return fault_set(fault, "an instance has no load");
    }
    job_note(block->job, measured ? "measure" : "warmup");
    return turns_play(chosen->items, chosen->count, &plan, fault);
}

static bool warm_up(Block *block, const Chosen *chosen, Fault *fault)
{
    return play_turns(block, chosen, false, fault);
}

static bool measure(Block *block, const Chosen *chosen, Fault *fault)
{
    return play_turns(block, chosen, true, fault);
}

static bool play_executions(Block *block, const Chosen *chosen, Phase phase, Fault *fault)
{
    const Message *request = block->job->request;
    bool warming = phase == PHASE_WARMUP;
    ExecutionPlan plan = {phase, seconds_of(block, warming ? "warmup_ms" : "measure_ms", 1),
                          warming ? 0 : message_get_int(request, "executions", 0), seconds_of(block, "turn_ms", 20),
                          /* EXPLAIN's own clock would run on while its backend is stopped. */
                          phase != PHASE_EXPLAIN && message_get_int(request, "sliced", 0),
                          (int)message_get_int(request, "cpu", -1), &block->random};

    job_note(block->job, warming ? "warmup" : "measure");
    return execution_turns_play(chosen->items, chosen->count, &plan, fault);
}

static bool rehearse(Block *block, const Chosen *chosen, Fault *fault)
{
    return play_executions(block, chosen, PHASE_WARMUP, fault);
}

static bool execute(Block *block, const Chosen *chosen, Fault *fault)
{
    return play_executions(block, chosen, PHASE_MEASURE, fault);
}

static bool explain(Block *block, const Chosen *chosen, Fault *fault)
{
    return play_executions(block, chosen, PHASE_EXPLAIN, fault);
}

/* perf follows only the backends that start after it. */
static bool record(Block *block, Side *side, Fault *fault)
{
    (void)block, (void)fault;
    actions_close(&side->instance.actions);
    side->perf = perf_start(&side->instance.server);
    return true;
}

static bool stop(Block *block, Side *side, Fault *fault)
{
    (void)block;
    if (side->load.server)
        coverage_end(&side->instance, tally_seconds(&side->tally));
    side->usage.wall = (long long)(tally_seconds(&side->tally) * 1e6);
    side->usage.driver_cpu += load_driver_cpu(&side->load);
    probes_stop(&side->probes, &side->instance.server, &side->usage);
    if (side->perf)
        perf_stop(&side->instance.server, side->perf);
    return side_close(side, fault);
}

/* A step acts on each instance by itself, or on all together. */
static const struct {
    const char *verb;
    bool (*each)(Block *block, Side *side, Fault *fault);
    bool (*all)(Block *block, const Chosen *chosen, Fault *fault);
} steps[] = {
    {"restore", restore, NULL},      {"flush", NULL, flush},     {"start", start, NULL},
    {"connect", connect_load, NULL}, {"warmup", NULL, warm_up},  {"watch", watch, NULL},
    {"measure", NULL, measure},      {"stop", stop, NULL},       {"rehearse", NULL, rehearse},
    {"execute", NULL, execute},      {"explain", NULL, explain}, {"record", record, NULL},
};

static bool choose(const Block *block, const char *numbers, bool opened, Chosen *chosen)
{
    long last = -1;

    for (char *next = (char *)numbers; *next;) {
        long number = strtol(next, &next, 10);

        if (number <= last || (size_t)number >= block->count || block->sides[number].opened != opened)
            return false;
        if (!block->sides[number].closed)
            chosen->items[chosen->count++] = &block->sides[number];
        last = number;
    }
    return true;
}

static bool play_step(Block *block, const char *text, Fault *fault)
{
    size_t length = strcspn(text, " ");

    for (size_t i = 0; i < sizeof steps / sizeof *steps; i++) {
        Chosen chosen = {0};
        bool ok = true;

        if (strlen(steps[i].verb) != length || strncmp(text, steps[i].verb, length) != 0 ||
            !choose(block, text + length, steps[i].each != restore, &chosen))
            continue;
        for (size_t j = 0; ok && steps[i].each && j < chosen.count; j++)
            ok = steps[i].each(block, chosen.items[j], fault);
        return steps[i].all ? steps[i].all(block, &chosen, fault) : ok;
    }
    block->job->hopeless = true;
    return fault_set(fault, "the step \"%.80s\" is not possible", text);
}

bool job_block(Job *job, Fault *fault)
{
    static Side sides[PROTOCOL_MAX_INSTANCES];
    Block block = {job, sides, 0, (unsigned)message_get_int(job->request, "seed", 0)};
    double begun = clock_now();
    Buffer times = {0};
    bool ok = true;

    for (Side *side = sides; block.count < PROTOCOL_MAX_INSTANCES &&
                             message_part(job->request, "instance", (int)block.count, &side->request);
         side++) {
        side->job = job_part(job, &side->request, path_format("%zu", block.count).text, (int)block.count);
        block.count++;
    }
    for (const Field *step = NULL; ok && (step = message_find(job->request, "step", step));) {
        double since = clock_now();

        ok = play_step(&block, step->value.data, fault);
        Path line = path_format("%s: %.0f ms\n", step->value.data, (clock_now() - since) * 1000);

        buffer_append(&times, line.text, strlen(line.text));
    }
    message_add_int(&job->result, "elapsed_ms", (long long)((clock_now() - begun) * 1000));
    message_add(&job->result, "step_times", times.data);
    const Field *label = NULL;

    for (size_t i = 0; i < block.count; i++) {
        job->hopeless |= sides[i].job.hopeless;
        label = message_find(job->request, "instance", label);
        message_add(&job->result, "instance", label->value.data);
        message_add_all(&job->result, &sides[i].job.result);
        tally_clear(&sides[i].tally);
    }
    buffer_clear(&times);
    return ok;
}
