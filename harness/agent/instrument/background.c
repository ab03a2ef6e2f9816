/* Adds up the CPU time of the primary's background processes, whose timers run on between the side's turns. */
#include "harness/agent/instrument/instrument.h"

#include "harness/agent/measure/rest.h"
#include "harness/agent/os/usage.h"

/* A server has far fewer. */
#define MOST_PROCESSES 64

typedef struct {
    size_t count;
    pid_t pids[MOST_PROCESSES];
    long long cpu[MOST_PROCESSES]; /* at the first turn's start */
} Background;

static bool is_wanted(const SideRequest *request)
{
    (void)request;
    return true;
}

/* Untimed work may come before the first turn. */
static void start_turn(Side *side, void *state, double seconds)
{
    Background *background = state;
    Pids children = {0};

    (void)seconds;
    if (side->result->turns && side->result->turns->count == 0)
        pids_add_children(&children, side->primary->postmaster);
    for (size_t i = 0; i < children.count && background->count < MOST_PROCESSES; i++) {
        if (!rest_is_background(children.items[i]))
            continue;
        background->pids[background->count] = children.items[i];
        background->cpu[background->count++] = usage_of_process(children.items[i]);
    }
    pids_clear(&children);
}

/* One that has ended shows no time, and is left out. */
static void end(Side *side, void *state, double seconds)
{
    const Background *background = state;

    (void)seconds;
    for (size_t i = 0; i < background->count; i++) {
        long long used = usage_of_process(background->pids[i]) - background->cpu[i];

        if (used > 0)
            side->result->turns->background_cpu_us += used;
    }
}

const Instrument background_instrument = {.is_wanted = is_wanted,
                                          .state_size = sizeof(Background),
                                          .hooks = {[MOMENT_TURN_START] = start_turn, [MOMENT_TRIAL_END] = end}};
