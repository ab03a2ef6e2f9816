/* Lets the executions of several instances take turns, so that all meet the same host. */
#pragma once

#include "harness/agent/measure/side.h"

typedef struct {
    Phase phase;
    double seconds;   /* for each side, with its untimed work. It gets one execution at least. */
    long long count;  /* if not 0: so many executions, unless they take several times those seconds */
    double turn;      /* the length of one; a lone side runs without a pause */
    bool sliced;      /* a turn may end within an execution, whose processes are then stopped */
    int cpu;          /* on which this process and each session's backend run, or -1 */
    unsigned *random; /* the state of the random order */
} ExecutionPlan;

/* A side that fails is closed at once, and the others go on. */
bool execution_turns_play(Side *const *sides, size_t count, const ExecutionPlan *plan, Fault *fault);
