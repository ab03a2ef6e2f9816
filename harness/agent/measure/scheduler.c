#include "harness/agent/measure/scheduler.h"

#include <assert.h>

#include "harness/agent/instrument/instrument.h"

bool scheduler_close(Side *side, Fault *fault)
{
    return (!side->work->close || side->work->close(side, fault)) && side_close(side, fault);
}

static Rest hold(Side *side, const Phase *phase)
{
    static const Pids none = {0};
    const Pids *sessions = side->work->sessions ? side->work->sessions(side) : &none;

    return phase->alone ? rest_await(sessions, server_limit(side->primary)) : rest_reach(side, sessions);
}

static bool give_up(Side *side, Fault *fault)
{
    rest_end(side);
    side->result->status = RUN_HUNG;
    return scheduler_close(side, fault);
}

static long long microseconds(double seconds)
{
    return (long long)(seconds * 1e6);
}

static void keep_most(long long *most, double seconds)
{
    if (microseconds(seconds) > *most)
        *most = microseconds(seconds);
}

/* The client judges by these sums whether the turns were fair. */
static void add_to_account(TurnsResult *account, const Phase *phase, const Rest *rest, double seconds)
{
    double overrun = rest->late_disk + (rest->computed > phase->turn ? rest->computed : 0);

    account->count++;
    account->own_us += microseconds(seconds);
    account->at_disk += rest->met_disk;
    account->excused_us += microseconds(rest->excused);
    account->overrun_us += microseconds(overrun);
    account->blind |= rest->blind;
    keep_most(&account->longest_sleep_us, rest->asleep);
    keep_most(&account->longest_overrun_us, overrun);
}

static void watch(Side *side, const Phase *phase, Moment moment)
{
    if (phase->kind == PHASE_MEASURE)
        instruments_call(side, moment);
}

static bool begin_phase(Side *side, const Phase *phase, Fault *fault)
{
    if (phase->kind == PHASE_MEASURE && !phase->alone)
        side->result->turns = pool_new(side->job->pool, sizeof(TurnsResult));
    watch(side, phase, MOMENT_TRIAL_START);
    if (!side->work->has_untimed_parts)
        watch(side, phase, MOMENT_WORK_START);
    if (side->work->begin && !side->work->begin(side, phase))
        return scheduler_close(side, fault);
    return !hold(side, phase).hung || give_up(side, fault);
}

static bool take_turn(Side *side, const Phase *phase, Fault *fault)
{
    watch(side, phase, MOMENT_TURN_START);
    Span span = {.start = clock_now()};

    rest_end(side);
    if (!side->work->run(side, phase, &span))
        return scheduler_close(side, fault);
    Rest rest = hold(side, phase);
    double seconds = rest.quiet_at - span.start - rest.excused;

    assert(span.start <= span.end && span.end <= rest.quiet_at);
    if (rest.hung)
        return give_up(side, fault);
    if (side->work->settle)
        side->work->settle(side, phase, &span, &rest);
    if (phase->kind == PHASE_MEASURE)
        side->measured_seconds += seconds;
    if (phase->kind == PHASE_MEASURE && !phase->alone)
        add_to_account(side->result->turns, phase, &rest, seconds);
    watch(side, phase, MOMENT_TURN_END);
    return true;
}

static bool end_phase(Side *side, const Phase *phase, Fault *fault)
{
    rest_end(side);
    if (side->work->end && !side->work->end(side, phase))
        return scheduler_close(side, fault);
    if (!side->work->has_untimed_parts)
        watch(side, phase, MOMENT_WORK_END);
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
