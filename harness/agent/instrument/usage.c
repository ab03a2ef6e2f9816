/* Adds up what the server has used in a trial, and what the whole host has used in the side's turns. */
#include "harness/agent/os/usage.h"
#include "harness/agent/instrument/instrument.h"

typedef struct {
    ServerUsage server; /* at the trial's start */
    HostUsage host;     /* at the turn's start */
    HostUsage sum;
} Usage;

static bool is_wanted(const SideRequest *request)
{
    return request->probed;
}

static void start_trial(Side *side, void *state, double seconds)
{
    (void)seconds;
    ((Usage *)state)->server = usage_of_server(side->primary->postmaster);
}

static void start_turn(Side *side, void *state, double seconds)
{
    (void)side, (void)seconds;
    ((Usage *)state)->host = usage_of_host();
}

static void end_turn(Side *side, void *state, double seconds)
{
    Usage *usage = state;

    (void)side, (void)seconds;
    usage_add(&usage->sum, usage->host, usage_of_host());
}

static void end_trial(Side *side, void *state, double seconds)
{
    const Usage *usage = state;
    ServerUsage start = usage->server, end = usage_of_server(side->primary->postmaster);
    bool has_server = start.cpu >= 0 && end.cpu >= 0;

    side->result->usage = pool_new(side->job->pool, sizeof(UsageResult));
    *side->result->usage = (UsageResult){.wall_us = (long long)(seconds * 1e6),
                                         .server_cpu_us = has_server ? end.cpu - start.cpu : 0,
                                         .server_read_bytes = has_server ? end.read_bytes - start.read_bytes : 0,
                                         .has_host = usage->host.total > 0,
                                         .host_total_us = usage->sum.total,
                                         .host_busy_us = usage->sum.busy,
                                         .host_steal_us = usage->sum.steal,
                                         .host_switches = usage->sum.switches};
}

const Instrument usage_instrument = {.is_wanted = is_wanted,
                                     .state_size = sizeof(Usage),
                                     .hooks = {[MOMENT_TRIAL_START] = start_trial,
                                               [MOMENT_TURN_START] = start_turn,
                                               [MOMENT_TURN_END] = end_turn,
                                               [MOMENT_TRIAL_END] = end_trial}};
