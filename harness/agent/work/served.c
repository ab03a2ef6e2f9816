/*
 * A load that comes from another host. The side only serves, and each phase lasts until the client signals that the
 * other host has ended it. The note of the warm-up gives the client the server's port.
 */
#include "harness/agent/work/work.h"

#include "harness/agent/instrument/instrument.h"

typedef struct {
    bool done;
} Served;

static bool begin(Side *side, const Phase *phase)
{
    (void)phase;
    ((Served *)side->work_state)->done = false;
    return true;
}

static bool run(Side *side, const Phase *phase, Span *span)
{
    bool measured = phase->kind == PHASE_MEASURE;
    Path note = measured ? path_format(PROTOCOL_WATCHING) : path_format(PROTOCOL_SERVING "%d", side->primary->port);

    job_ask_for_signal(side->job, note.text);
    for (double sampled = clock_now(); !job_has_signal(side->job, note.text); clock_sleep(0.01)) {
        if (measured && clock_now() >= sampled + phase->sample_every) {
            instruments_call(side, MOMENT_SAMPLE);
            sampled = clock_now();
        }
    }
    span->end = clock_now();
    ((Served *)side->work_state)->done = true;
    return !measured || side_check_exit(side, 0);
}

static bool is_done(const Side *side, const Phase *phase)
{
    (void)phase;
    return ((const Served *)side->work_state)->done;
}

const Work served_work = {
    .name = "served", .state_size = sizeof(Served), .begin = begin, .run = run, .is_done = is_done};
