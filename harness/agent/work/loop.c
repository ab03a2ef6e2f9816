/* A loop of transactions. Its drivers stay connected and run only in the side's turns, and the agent counts their logs.
 */
#include "harness/agent/work/work.h"

#include "harness/agent/instrument/instrument.h"
#include "harness/agent/work/drivers.h"
#include "harness/agent/work/tally.h"

/* How often, in a side's own seconds, its logs are read. */
#define UPKEEP_SECONDS 2.0

/* The drivers' first transactions prepare their statements, so there is always some warm-up. */
#define SHORTEST_PHASE 0.02

typedef struct {
    Drivers drivers;
    Tally tally;
    long turns;           /* in this phase */
    bool needs_upkeep;    /* after this turn */
    long long driver_cpu; /* at the start of the phase */
} Loop;

static bool connect_drivers(Side *side)
{
    Loop *loop = side->work_state;

    side->step = "load";
    tally_begin(&loop->tally, side->primary->drivers.text, (double)side->block->measure_ms / 1000,
                (int)side->block->slices, side->block->sides.count == 1);
    return drivers_start(&loop->drivers, side->primary, side->request);
}

static bool begin(Side *side, const Phase *phase)
{
    Loop *loop = side->work_state;

    (void)phase;
    loop->turns = 0;
    loop->driver_cpu = drivers_cpu(&loop->drivers);
    return true;
}

static bool end(Side *side, const Phase *phase)
{
    Loop *loop = side->work_state;

    (void)phase;
    side->result->driver_cpu_us = drivers_cpu(&loop->drivers) - loop->driver_cpu;
    return true;
}

/* Whether this stretch holds the middle of a period. That is moved a little, so that no turn ends exactly there. */
static bool is_due(double period, double start, double length)
{
    return (long long)((start + length) / period + 0.501) > (long long)(start / period + 0.501);
}

/* A sample at a turn's start would find every session idle, so it is taken at a random moment. */
static void let_run(Side *side, const Phase *phase, double done, double seconds)
{
    Loop *loop = side->work_state;
    double start = clock_now();

    if (phase->kind == PHASE_MEASURE && is_due(phase->sample_every, done, seconds)) {
        drivers_sleep(&loop->drivers, seconds * (0.2 + 0.6 * phase_random(phase)));
        instruments_call(side, MOMENT_SAMPLE);
    }
    drivers_sleep(&loop->drivers, start + seconds - clock_now());
    loop->needs_upkeep = done > UPKEEP_SECONDS && is_due(UPKEEP_SECONDS, done, seconds);
}

static void keep_up(Loop *loop)
{
    if (loop->needs_upkeep)
        tally_read(&loop->tally);
    loop->needs_upkeep = false;
}

/* One long turn is taken in pieces, between which the load is not paused. */
static void run_alone(Side *side, const Phase *phase)
{
    double seconds = phase->seconds > 0 ? phase->seconds : SHORTEST_PHASE, piece = phase->sample_every;

    for (long i = 0; (double)i * piece < seconds; i++) {
        double done = (double)i * piece, left = seconds - done;

        let_run(side, phase, done, left < piece ? left : piece);
        keep_up(side->work_state);
    }
}

static bool run(Side *side, const Phase *phase, Span *span)
{
    Loop *loop = side->work_state;

    span->start = clock_now();
    if (phase->kind == PHASE_MEASURE)
        tally_open_turn(&loop->tally, span->start);
    drivers_resume(&loop->drivers);
    if (phase->alone)
        run_alone(side, phase);
    else
        let_run(side, phase, (double)loop->turns * phase->turn, phase->turn);
    drivers_pause(&loop->drivers);
    span->end = clock_now();
    loop->turns++;
    return loop->drivers.status == 0;
}

static const Pids *sessions(Side *side)
{
    return &((Loop *)side->work_state)->drivers.backends;
}

static void settle(Side *side, const Phase *phase, const Span *span, const Rest *rest)
{
    Loop *loop = side->work_state;

    (void)span;
    if (phase->kind == PHASE_MEASURE)
        tally_close_turn(&loop->tally, rest->quiet_at, rest->excused);
    keep_up(loop);
}

static bool is_done(const Side *side, const Phase *phase)
{
    const Loop *loop = side->work_state;

    return loop->turns > 0 && (phase->alone || loop->turns >= (long)(phase->seconds / phase->turn + 0.5));
}

static bool close_loop(Side *side, Fault *fault)
{
    Loop *loop = side->work_state;

    if (!loop->drivers.server)
        return true;
    if (side->result->status == RUN_HUNG)
        loop->drivers.status = PROCESS_RUNNING;
    side_check_exit(side, drivers_stop(&loop->drivers));
    drivers_clear(&loop->drivers);
    tally_read(&loop->tally);
    if (loop->tally.unreadable && side->result->status == RUN_OK)
        side->result->status = RUN_ABORTED;
    bool ok = side->result->status != RUN_OK || tally_report(&loop->tally, side->job->pool, side->result, fault);

    tally_clear(&loop->tally);
    return ok;
}

const Work loop_work = {.name = "loop",
                        .state_size = sizeof(Loop),
                        .connect = connect_drivers,
                        .begin = begin,
                        .end = end,
                        .run = run,
                        .sessions = sessions,
                        .settle = settle,
                        .is_done = is_done,
                        .close = close_loop};
