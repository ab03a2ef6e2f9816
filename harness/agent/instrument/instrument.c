#include "harness/agent/instrument/instrument.h"

#include <assert.h>

extern const Instrument settings_instrument, waits_instrument, coverage_instrument, perf_instrument, usage_instrument,
    background_instrument, counters_instrument, callgrind_instrument;

/* An instrument does not see what those before it do at a trial's start and end. */
static const Instrument *const instruments[] = {
    &settings_instrument, &waits_instrument,      &coverage_instrument, &perf_instrument,
    &usage_instrument,    &background_instrument, &counters_instrument, &callgrind_instrument,
};
#define N_INSTRUMENTS (sizeof instruments / sizeof(Instrument *))

static void choose(Side *side)
{
    Pool *pool = side->job->pool;

    side->instrument_states = pool_new(pool, N_INSTRUMENTS * sizeof(void *));
    for (size_t i = 0; i < N_INSTRUMENTS; i++) {
        if (instruments[i]->is_wanted(side->request))
            side->instrument_states[i] = pool_new(pool, instruments[i]->state_size);
    }
}

void instruments_call(Side *side, Moment moment)
{
    assert(!side->closed && (moment == MOMENT_SERVER_START) == !side->instrument_states);
    if (moment == MOMENT_SERVER_START)
        choose(side);
    for (size_t n = 0; n < N_INSTRUMENTS; n++) {
        size_t i = moment < MOMENT_WORK_END ? n : N_INSTRUMENTS - 1 - n;

        if (side->instrument_states[i] && instruments[i]->hooks[moment])
            instruments[i]->hooks[moment](side, side->instrument_states[i], side->measured_seconds);
    }
}
