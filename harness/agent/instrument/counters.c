/* Counts the processor's and the kernel's events in the server's sessions and workers, while the work goes on. */
#include "harness/agent/os/counters.h"
#include "harness/agent/instrument/instrument.h"

#include <unistd.h>

#define MOST_COUNTERS 8

typedef struct {
    const char *name;
    int fd;
    CounterReading start, sum;
} Counter;

typedef struct {
    Counter items[MOST_COUNTERS];
    size_t count;
} Counters;

static bool is_wanted(const SideRequest *request)
{
    return request->counters.count > 0;
}

/* Each session inherits the counters of the postmaster, and a reading of those includes it. */
static void open_all(Side *side, void *state, double seconds)
{
    Counters *counters = state;
    Texts names = side->request->counters;

    (void)seconds;
    for (size_t i = 0; i < names.count && i < MOST_COUNTERS && side->primary->postmaster > 0; i++) {
        int fd = counter_open(names.items[i], side->primary->postmaster);

        if (fd >= 0)
            counters->items[counters->count++] = (Counter){.name = names.items[i], .fd = fd};
    }
}

static void start_work(Side *side, void *state, double seconds)
{
    Counters *counters = state;

    (void)side, (void)seconds;
    for (Counter *counter = counters->items; counter < counters->items + counters->count; counter++)
        counter->start = counter_read(counter->fd);
}

static void end_work(Side *side, void *state, double seconds)
{
    Counters *counters = state;

    (void)side, (void)seconds;
    for (Counter *counter = counters->items; counter < counters->items + counters->count; counter++) {
        CounterReading end = counter_read(counter->fd);

        if (end.running_ns <= counter->start.running_ns)
            continue;
        counter->sum.events += end.events - counter->start.events;
        counter->sum.enabled_ns += end.enabled_ns - counter->start.enabled_ns;
        counter->sum.running_ns += end.running_ns - counter->start.running_ns;
    }
}

/* A counter that ran for a part of the time is scaled up to all of it. */
static void end_trial(Side *side, void *state, double seconds)
{
    const Counters *counters = state;

    (void)seconds;
    for (const Counter *counter = counters->items; counter < counters->items + counters->count; counter++) {
        CounterReading sum = counter->sum;

        if (sum.running_ns > 0)
            side_add_probe(side, job_keep(side->job, path_format(PROTOCOL_COUNTER "%s", counter->name).text),
                           (long long)((double)sum.events * (double)sum.enabled_ns / (double)sum.running_ns));
        close(counter->fd);
    }
}

const Instrument counters_instrument = {.is_wanted = is_wanted,
                                        .state_size = sizeof(Counters),
                                        .hooks = {[MOMENT_SERVER_START] = open_all,
                                                  [MOMENT_WORK_START] = start_work,
                                                  [MOMENT_WORK_END] = end_work,
                                                  [MOMENT_TRIAL_END] = end_trial}};
