/*
 * What watches a side while it is measured. Each instrument has a file of its own, and a row in instrument.c.
 * One that fails leaves its figures out, and does not fail the trial.
 */
#pragma once

#include "harness/agent/measure/side.h"

typedef enum {
    MOMENT_SERVER_START, /* before any session has connected */
    MOMENT_TRIAL_START,  /* of the measured phase */
    MOMENT_TURN_START,
    MOMENT_WORK_START, /* of a stretch that has only timed work; it may last for many turns */
    MOMENT_SAMPLE,     /* within a turn, at intervals; the hook must not wait */
    MOMENT_WORK_END,
    MOMENT_TURN_END,
    MOMENT_TRIAL_END, /* only for a side that has not failed */
    N_MOMENTS
} Moment;

typedef struct {
    bool (*is_wanted)(const SideRequest *request);
    size_t state_size; /* the state starts as zeros */

    /* Any may be NULL. `seconds` is the length of the side's turns that have ended. */
    void (*hooks[N_MOMENTS])(Side *side, void *state, double seconds);
} Instrument;

/* Calls the hooks of the side's instruments: in their order at a start, and the other way round at an end. */
void instruments_call(Side *side, Moment moment);
