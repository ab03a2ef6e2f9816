#include "harness/agent/measure/scheduler.h"

#include <assert.h>
#include <signal.h>

#include "harness/agent/instrument/instrument.h"

bool scheduler_close(Side *side, Fault *fault)
{
    return (!side->work->close || side->work->close(side, fault)) && side_close(side, fault);
}

/* The youngest are stopped first, so that no parent sees its child run on. */
static void hold(Side *side, const Phase *phase, const Span *span)
{
    assert(!side->held.count);
    if (!phase->alone && side->work->list_processes)
        side->work->list_processes(side, &side->held);
    for (size_t i = side->held.count; i-- > 0;)
        kill(side->held.items[i], SIGSTOP);
    if (side->work->settle)
        side->work->settle(side, span);
}

static void release(Side *side)
{
    for (size_t i = 0; i < side->held.count; i++)
        kill(side->held.items[i], SIGCONT);
    side->held.count = 0;
}

static void watch(Side *side, const Phase *phase, Moment moment)
{
    if (phase->kind == PHASE_MEASURE)
        instruments_call(side, moment);
}

static bool begin_phase(Side *side, const Phase *phase, Fault *fault)
{
    watch(side, phase, MOMENT_TRIAL_START);
    if (side->work->begin && !side->work->begin(side, phase))
        return scheduler_close(side, fault);
    hold(side, phase, &(Span){0});
    return true;
}

static bool take_turn(Side *side, const Phase *phase, Fault *fault)
{
    watch(side, phase, MOMENT_TURN_START);
    Span span = {.start = clock_now()};

    release(side);
    if (!side->work->run(side, phase, &span))
        return scheduler_close(side, fault);
    assert(span.end >= span.start);
    hold(side, phase, &span);
    if (phase->kind == PHASE_MEASURE)
        side->measured_seconds += span.end - span.start;
    watch(side, phase, MOMENT_TURN_END);
    return true;
}

static bool end_phase(Side *side, const Phase *phase, Fault *fault)
{
    release(side);
    if (side->work->end && !side->work->end(side, phase))
        return scheduler_close(side, fault);
    watch(side, phase, MOMENT_TRIAL_END);
    return true;
}

/* Sets `due` to the sides that need another turn, in a random order, and returns their number. */
static size_t draw_round(Side *sides, size_t count, const Phase *phase, Side **due)
{
    size_t drawn = 0;

    for (Side *side = sides; side < sides + count; side++) {
        if (side->closed || side->work->is_done(side, phase))
            continue;
        size_t place = (size_t)(phase_random(phase) * (double)(drawn + 1));

        due[drawn++] = due[place];
        due[place] = side;
    }
    return drawn;
}

bool scheduler_play(Side *sides, size_t count, Phase phase, Fault *fault)
{
    Side *due[PROTOCOL_MAX_SIDES] = {0};
    size_t open = 0;
    bool ok = true;

    assert(count <= PROTOCOL_MAX_SIDES);
    for (size_t i = 0; i < count; i++)
        open += !sides[i].closed;
    phase.alone = open == 1;
    for (size_t i = 0; ok && i < count; i++)
        ok = sides[i].closed || begin_phase(&sides[i], &phase, fault);
    for (size_t drawn; ok && (drawn = draw_round(sides, count, &phase, due));) {
        for (size_t i = 0; ok && i < drawn; i++)
            ok = take_turn(due[i], &phase, fault);
    }
    for (size_t i = 0; ok && i < count; i++)
        ok = sides[i].closed || end_phase(&sides[i], &phase, fault);
    return ok;
}
