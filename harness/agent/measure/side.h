/* An instance of a block job, with all that measures it. It has either a load or executions. */
#pragma once

#include "harness/agent/measure/execution.h"
#include "harness/agent/measure/load.h"
#include "harness/agent/measure/probe.h"
#include "harness/agent/measure/tally.h"

typedef struct {
    Job job; /* with the instance's own part of the request and of the result */
    Message request;
    Instance instance;
    Probes probes;
    bool opened, closed;

    Load load;
    Tally tally;
    LoadUsage usage;

    Execution execution;
    double own_seconds; /* in the present phase */
    pid_t perf;
    Pids held;           /* that were stopped after its last turn, */
    long long *held_cpu; /* and the CPU time that each had used */
} Side;

/* Ends the load and the server, and completes the side's result. */
bool side_close(Side *side, Fault *fault);

/* A random number from 0 up to 1, and a random order of so many sides. */
double side_random(unsigned *state);
void side_shuffle(size_t *order, size_t count, unsigned *state);
