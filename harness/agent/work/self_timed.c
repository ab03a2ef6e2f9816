/*
 * A driver that times itself, and is started once for each phase. The client parses what it has printed. It cannot be
 * paused, so its side is always alone in its block.
 */
#include "harness/agent/work/work.h"

#include <assert.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>

#include "harness/agent/instrument/instrument.h"
#include "harness/agent/os/usage.h"

#define MAX_LATENCY_LOG ((size_t)2 << 20)

typedef struct {
    bool done;        /* with this phase */
    pid_t background; /* until it is awaited */
    const char *background_step;
    double limit;
} SelfTimed;

/* Returns 0 if the request has no such driver. */
static pid_t start_driver(const Side *side, const Phase *phase, bool background, const char *step)
{
    for (size_t i = 0; i < side->request->drivers.count; i++) {
        const DriverRequest *driver = &side->request->drivers.items[i];
        Words argv = {0};

        if (driver->warms_up != (phase->kind == PHASE_WARMUP) || driver->background != background ||
            !driver->command.count)
            continue;
        words_add_texts(&argv, driver->command, NULL);
        pid_t pid =
            server_spawn(side->primary, side->primary->client.text, step, (const char *const *)argv.items, NULL);

        words_clear(&argv);
        return pid;
    }
    return 0;
}

/* The background driver is awaited only when the instruments have ended, since it may outlast the measurement. */
static bool await_background(Side *side)
{
    SelfTimed *work = side->work_state;
    long long cpu = usage_of_children();
    int status = work->background ? process_finish(work->background, work->limit) : 0;

    work->background = 0;
    side->result->background_cpu_us = usage_of_children() - cpu;
    if (status != 0)
        side->step = work->background_step;
    return side_check_exit(side, status);
}

static bool begin(Side *side, const Phase *phase)
{
    SelfTimed *work = side->work_state;

    assert(phase->alone);
    work->done = false;
    work->limit = phase->seconds + server_limit(side->primary);
    return true;
}

/* pgbench's -T is no deadline when the server is stuck, so each run has one of its own. */
static bool run(Side *side, const Phase *phase, Span *span)
{
    SelfTimed *work = side->work_state;
    bool measured = phase->kind == PHASE_MEASURE;
    long long cpu = usage_of_children();
    int status = 0;
    const char *step = measured ? "measure" : "warmup";

    work->background_step = measured ? "background" : "warmup_background";
    work->background = start_driver(side, phase, true, work->background_step);
    pid_t driver = start_driver(side, phase, false, step);

    if (driver)
        side->step = step;
    while (driver && (status = process_wait(driver, phase->sample_every)) == PROCESS_RUNNING) {
        if (clock_now() > span->start + work->limit) {
            status = process_finish(driver, 0);
            break;
        }
        if (measured)
            instruments_call(side, MOMENT_SAMPLE);
    }
    span->end = clock_now();
    work->done = true;
    side->result->driver_cpu_us = usage_of_children() - cpu;
    return side_check_exit(side, status) && (measured || await_background(side));
}

static bool is_done(const Side *side, const Phase *phase)
{
    (void)phase;
    return ((const SelfTimed *)side->work_state)->done;
}

typedef struct {
    const char *folder;
    long long total_size, stride, line;
    Buffer text;
} Latencies;

/* The first pass, with no stride yet, only adds up the sizes. The third column is the time, whatever the flags. */
static bool gather_latencies(const Entry *entry, void *context, Fault *fault)
{
    Latencies *latencies = context;
    char line[256], value[32];

    (void)fault;
    if (strncmp(entry->name, "pgbench_log.", 12) != 0 || !S_ISREG(entry->stat.st_mode))
        return true;
    if (!latencies->stride) {
        latencies->total_size += entry->stat.st_size;
        return true;
    }
    int fd = beneath_open(latencies->folder, entry->name, O_RDONLY);
    FILE *file = fd < 0 ? NULL : fdopen(fd, "r");

    if (!file)
        return false;
    while (latencies->text.size < 2 * MAX_LATENCY_LOG && fgets(line, sizeof line, file)) {
        if (latencies->line++ % latencies->stride == 0 && sscanf(line, "%*s %*s %30s", value) == 1) {
            buffer_append(&latencies->text, value, strlen(value));
            buffer_append(&latencies->text, "\n", 1);
        }
    }
    fclose(file);
    return true;
}

/* If a log cannot be read, the trial has no latencies. */
static void read_latencies(Side *side)
{
    Latencies latencies = {.folder = side->primary->drivers.text};
    Fault ignored;
    bool ok = folder_list(latencies.folder, gather_latencies, &latencies, &ignored);

    /* The column is under a third of a line. */
    latencies.stride = 1 + latencies.total_size / 3 / (long long)MAX_LATENCY_LOG;
    ok = ok && folder_list(latencies.folder, gather_latencies, &latencies, &ignored);
    if (ok && latencies.text.size)
        side->result->latencies = job_keep(side->job, latencies.text.data);
    buffer_clear(&latencies.text);
}

static bool close_work(Side *side, Fault *fault)
{
    (void)fault;
    if (side->result->status == RUN_OK && await_background(side)) {
        side->result->background = server_read(side->primary, "background.out", 65536);
        read_latencies(side);
    }
    return true;
}

const Work self_timed_work = {.name = "self-timed",
                              .state_size = sizeof(SelfTimed),
                              .begin = begin,
                              .run = run,
                              .is_done = is_done,
                              .close = close_work};
