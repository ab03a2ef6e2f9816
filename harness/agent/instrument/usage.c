/* Adds up what the server has used for the work, and what the whole host has used in the side's turns. */
#include "harness/agent/os/usage.h"
#include "harness/agent/instrument/instrument.h"

typedef struct {
    ServerUsage server; /* at the work's start */
    ServerUsage used;   /* its `cpu` is -1 once a reading has failed */
    long long replica;  /* its CPU time at the work's start */
    long long replica_used;
    HostUsage host; /* at the turn's start */
    HostUsage sum;
} Usage;

static bool is_wanted(const SideRequest *request)
{
    return request->probed;
}

/* It is -1 without a replica, or if the host cannot tell. */
static long long replica_cpu(const Side *side)
{
    pid_t postmaster = side->instances[1].server.postmaster;

    return postmaster > 0 ? usage_of_server(postmaster).cpu : -1;
}

static void start_work(Side *side, void *state, double seconds)
{
    Usage *usage = state;

    (void)seconds;
    usage->replica = replica_cpu(side);
    usage->server = usage_of_server(side->primary->postmaster);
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

static void end_work(Side *side, void *state, double seconds)
{
    Usage *usage = state;
    ServerUsage start = usage->server, end = usage_of_server(side->primary->postmaster), *used = &usage->used;
    long long replica = replica_cpu(side);

    (void)seconds;
    if (usage->replica >= 0 && replica > usage->replica)
        usage->replica_used += replica - usage->replica;
    if (start.cpu < 0 || end.cpu < 0 || used->cpu == -1) {
        *used = (ServerUsage){.cpu = -1};
        return;
    }
    used->cpu += end.cpu - start.cpu;
    used->system += end.system - start.system;
    used->read_bytes += end.read_bytes - start.read_bytes;
}

static void end_trial(Side *side, void *state, double seconds)
{
    const Usage *usage = state;

    side->result->usage = pool_new(side->job->pool, sizeof(UsageResult));
    *side->result->usage = (UsageResult){.wall_us = (long long)(seconds * 1e6),
                                         .server_cpu_us = usage->used.cpu > 0 ? usage->used.cpu : 0,
                                         .server_system_us = usage->used.system,
                                         .server_read_bytes = usage->used.read_bytes,
                                         .replica_cpu_us = usage->replica_used,
                                         .has_host = usage->host.total > 0,
                                         .host_total_us = usage->sum.total,
                                         .host_busy_us = usage->sum.busy,
                                         .host_steal_us = usage->sum.steal,
                                         .host_switches = usage->sum.switches};
}

const Instrument usage_instrument = {.is_wanted = is_wanted,
                                     .state_size = sizeof(Usage),
                                     .hooks = {[MOMENT_WORK_START] = start_work,
                                               [MOMENT_WORK_END] = end_work,
                                               [MOMENT_TURN_START] = start_turn,
                                               [MOMENT_TURN_END] = end_turn,
                                               [MOMENT_TRIAL_END] = end_trial}};
