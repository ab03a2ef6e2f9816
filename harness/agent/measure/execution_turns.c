#include "harness/agent/measure/execution_turns.h"

#include <signal.h>

#include "harness/agent/os/pids.h"

/* A side that is so many times slower than planned does not get all its executions. */
#define OVERRUN 4

/* How often a side whose turn is over, but which sleeps, is looked at again. In seconds. */
#define RECHECK 0.0005

/* A process that has had this part of a turn is doing the side's work. */
#define WORKING_SHARE 0.25

/* All that work for a side, the oldest first. The postmasters only wait. */
static Pids processes_of(const Side *side)
{
    const Instance *instance = &side->instance;
    Pids pids = {0};

    pids_add_children(&pids, instance->server.postmaster);
    pids_add_children(&pids, instance->replica.postmaster);
    if (instance->actions.program > 0)
        pids_add_family(&pids, instance->actions.program);
    return pids;
}

static void hold(Side *side)
{
    pids_clear(&side->held);
    side->held = processes_of(side);
    for (size_t i = side->held.count; i-- > 0;)
        kill(side->held.items[i], SIGSTOP);
}

static void note_cpu_times(Side *side)
{
    side->held_cpu = checked_realloc(side->held_cpu, (side->held.count + 1) * sizeof *side->held_cpu);
    for (size_t i = 0; i < side->held.count; i++)
        side->held_cpu[i] = usage_of_process(side->held.items[i]);
}

static void release(const Side *side)
{
    for (size_t i = 0; i < side->held.count; i++)
        kill(side->held.items[i], SIGCONT);
}

static double cpu_in_turn(const Side *side, pid_t pid)
{
    long long used = usage_of_process(pid);

    for (size_t i = 0; i < side->held.count; i++)
        used -= side->held.items[i] == pid ? side->held_cpu[i] : 0;
    return (double)used / 1e6;
}

/*
 * A sleep or a wait for the disk would go on while the side is stopped, and so be left out of its time. So a turn ends
 * only while a process runs that has done much of its work, and not while one runs that has woken for a moment.
 */
static bool is_computing(const Side *side, double seconds)
{
    Pids pids = processes_of(side);
    size_t i = pids.count;

    while (i > 0 && !(process_state(pids.items[i - 1], NULL) == 'R' &&
                      cpu_in_turn(side, pids.items[i - 1]) >= WORKING_SHARE * seconds))
        i--;
    pids_clear(&pids);
    return i > 0;
}

static bool is_complete(const Side *side, const ExecutionPlan *plan, double now)
{
    const Execution *execution = &side->execution;
    double own = side->own_seconds + now;

    if (side->closed || execution->next || execution->count == 0)
        return side->closed;
    return plan->count ? execution->count >= plan->count || own >= OVERRUN * plan->seconds : own >= plan->seconds;
}

/* While an action is under way, every moment from the side's release to its stop counts toward it. */
static bool take_turn(Side *side, const ExecutionPlan *plan, bool alone, Fault *fault)
{
    Execution *execution = &side->execution;
    double start = clock_now(), now = start, end = start + (alone ? PROCESS_FOREVER : plan->turn);
    bool ok = true;

    release(side);
    while (ok && !is_complete(side, plan, now - start) &&
           (now < end || (execution->waiting && !is_computing(side, now - start)))) {
        ok = execution_step(execution, now, !plan->sliced ? PROCESS_FOREVER : now < end ? end - now : RECHECK);
        now = clock_now();
    }
    side->own_seconds += now - start;
    if (!ok) {
        instance_check_exit(&side->instance, side->instance.actions.status ? side->instance.actions.status : 1);
        return side_close(side, fault);
    }
    if (!alone)
        hold(side);
    execution->spent += execution->waiting ? clock_now() - now : 0;
    note_cpu_times(side);
    return true;
}

static bool any_is_open(Side *const *sides, size_t count, const ExecutionPlan *plan)
{
    for (size_t i = 0; i < count; i++) {
        if (!is_complete(sides[i], plan, 0))
            return true;
    }
    return false;
}

bool execution_turns_play(Side *const *sides, size_t count, const ExecutionPlan *plan, Fault *fault)
{
    size_t order[PROTOCOL_MAX_INSTANCES];
    bool ok = true;

    for (size_t i = 0; i < count; i++) {
        Instance *instance = &sides[i]->instance;

        instance->step = "action";
        sides[i]->own_seconds = 0;
        execution_begin_phase(&sides[i]->execution, instance, plan->phase);
        pid_t backend = server_process(&instance->server, instance->actions.session.backend);

        if (plan->cpu >= 0 && backend > 0)
            process_pin(backend, plan->cpu);
        if (count > 1)
            hold(sides[i]);
        note_cpu_times(sides[i]);
    }
    if (plan->cpu >= 0)
        process_pin(0, plan->cpu);
    while (ok && any_is_open(sides, count, plan)) {
        side_shuffle(order, count, plan->random);
        for (size_t i = 0; ok && i < count; i++)
            ok = is_complete(sides[order[i]], plan, 0) || take_turn(sides[order[i]], plan, count == 1, fault);
    }
    process_unpin();
    for (size_t i = 0; i < count; i++) {
        if (!sides[i]->closed) {
            release(sides[i]);
            execution_end_phase(&sides[i]->execution);
        }
        pids_clear(&sides[i]->held);
    }
    return ok;
}
