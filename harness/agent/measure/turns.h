/* Lets the loads of several instances run in turns, so that all meet the same host. */
#pragma once

#include "harness/agent/measure/side.h"

typedef struct {
    double seconds;      /* for each side, in all */
    double turn;         /* the length of one; a lone side runs without a pause */
    double sample_every; /* of a side's own time */
    bool measured;       /* or else this is a warm-up */
    unsigned *random;    /* the state of the random order */
} TurnPlan;

/* The loads are stopped before and after. A side that fails is closed at once, and the others go on. */
bool turns_play(Side *const *sides, size_t count, const TurnPlan *plan, Fault *fault);
