/* A statement or a command that the agent executes again and again, and times by itself. */
#include "harness/agent/work/execution.h"

#include "harness/agent/instrument/instrument.h"
#include "harness/agent/os/doing.h"
#include "harness/agent/os/usage.h"

/* A side that is so many times slower than planned does not get all its executions. */
#define OVERRUN 4

/* The same for executions that write. With fewer of those a side meets less data, but at this factor it has lost
 * anyway. */
#define WRITING_OVERRUN 40

/* How often a side whose turn is over, but which sleeps, is looked at again. In seconds. */
#define RECHECK 0.0005

/* A process that has had this part of a turn is doing the side's work. */
#define WORKING_SHARE 0.25

typedef struct {
    Execution execution;
    double own_seconds;  /* in this phase */
    Pids known;          /* the processes that were stopped after the last turn, */
    long long *cpu_used; /* and the CPU time that each had used */
} Executions;

static double cpu_in_turn(const Executions *work, pid_t pid)
{
    long long used = usage_of_process(pid);

    for (size_t i = 0; i < work->known.count; i++)
        used -= work->known.items[i] == pid ? work->cpu_used[i] : 0;
    return (double)used / 1e6;
}

/* Background processes mostly sleep. */
static bool would_go_on(pid_t pid, Doing doing)
{
    return doing == DOING_DISK || ((doing == DOING_SLEEP || doing == DOING_UNKNOWN) && !rest_is_background(pid));
}

/*
 * A sleep or a wait for the disk would go on while the side is stopped, and so be left out of its time. So a turn ends
 * only while there is none, and while a process runs that has done much of its work and has not just woken for a
 * moment.
 */
static bool is_computing(Side *side, double seconds)
{
    bool computes = false, waits = false;
    Pids pids = {0};

    rest_list_processes(side, &pids);
    for (size_t i = 0; i < pids.count && !waits; i++) {
        Doing doing = process_doing(pids.items[i]);

        computes |= doing == DOING_COMPUTE && cpu_in_turn(side->work_state, pids.items[i]) >= WORKING_SHARE * seconds;
        waits = would_go_on(pids.items[i], doing);
    }
    pids_clear(&pids);
    return computes && !waits;
}

/* A replica works on between two actions, and its sleeps cannot be told from its idle waits. */
static bool must_go_on(Side *side, double seconds)
{
    const Execution *execution = &((Executions *)side->work_state)->execution;

    if (side->instance_count > 1)
        return execution->next;
    return execution->waiting && !is_computing(side, seconds);
}

/* `in_turn` is the time of a turn that has not ended yet. */
static bool is_complete(const Side *side, const Phase *phase, double in_turn)
{
    const Executions *work = side->work_state;
    long long wanted = phase->kind == PHASE_WARMUP ? side->request->warmup_executions : side->request->executions;
    double own = work->own_seconds + in_turn;

    if (work->execution.next || work->execution.count == 0)
        return false;
    if (!wanted)
        return own >= phase->seconds;
    if (side->request->common.counted)
        return work->execution.count >= wanted;
    /* Whether the executions write is known only once one has been described. */
    bool writes = side->result->writes || work->execution.described;
    double most = writes ? WRITING_OVERRUN * (double)side->block->measure_ms / 1000 : OVERRUN * phase->seconds;

    return work->execution.count >= wanted || own >= most;
}

static bool is_done(const Side *side, const Phase *phase)
{
    return is_complete(side, phase, 0);
}

static bool fail(Side *side)
{
    return side_check_exit(side, side->actions.status ? side->actions.status : 1);
}

/* The first execution's untimed part comes before the first turn, so that no instrument of a turn sees it. */
static bool begin(Side *side, const Phase *phase)
{
    Executions *work = side->work_state;
    pid_t backend = execution_backend(side);

    side->step = "action";
    work->own_seconds = 0;
    work->execution = (Execution){.side = side, .phase = phase->kind};
    if (side->request->pinned && backend > 0)
        process_pin(backend, (int)side->request->cpu);
    if (side->request->pinned)
        process_pin(0, (int)side->request->cpu);
    return execution_step(&work->execution, 0, 0) || fail(side);
}

static bool end(Side *side, const Phase *phase)
{
    (void)phase;
    process_unpin();
    return execution_end_phase(&((Executions *)side->work_state)->execution) || fail(side);
}

static bool run(Side *side, const Phase *phase, Span *span)
{
    Executions *work = side->work_state;
    /* EXPLAIN's own clock would run on while its backend is stopped. */
    bool sliced = side->request->sliced && phase->kind != PHASE_EXPLAIN, ok = true;
    double now = span->start, end = now + (phase->alone ? PROCESS_FOREVER : phase->turn);
    double interval = side->request->sample_sql ? phase->sample_every : PROCESS_FOREVER, sampled = now;

    while (ok && !is_complete(side, phase, now - span->start) && (now < end || must_go_on(side, now - span->start))) {
        double left = now < end ? end - now : RECHECK;

        ok = execution_step(&work->execution, now, sliced ? left : interval);
        now = clock_now();
        if (work->execution.working && now >= sampled + interval) {
            instruments_call(side, MOMENT_SAMPLE);
            sampled = now;
        }
    }
    span->end = now;
    work->own_seconds += now - span->start;
    return ok || fail(side);
}

/* While an action is under way, every moment from the side's release to its stop counts toward it. */
static void settle(Side *side, const Phase *phase, const Span *span, const Rest *rest)
{
    Executions *work = side->work_state;

    (void)phase;
    if (work->execution.waiting)
        work->execution.spent += rest->stopped_at - span->end;
    work->known.count = 0;
    work->cpu_used = checked_realloc(work->cpu_used, side->held.count * sizeof *work->cpu_used);
    for (size_t i = 0; i < side->held.count; i++) {
        pids_add(&work->known, side->held.items[i]);
        work->cpu_used[i] = usage_of_process(side->held.items[i]);
    }
}

const Work executions_work = {.name = "executions",
                              .state_size = sizeof(Executions),
                              .has_untimed_parts = true,
                              .begin = begin,
                              .end = end,
                              .run = run,
                              .settle = settle,
                              .is_done = is_done};
