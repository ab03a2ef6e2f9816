/* Lets the loads of several instances run in turns, so that all meet the same host. */
#pragma once

#include "harness/agent/measure/instance.h"
#include "harness/agent/measure/load.h"
#include "harness/agent/measure/probe.h"
#include "harness/agent/measure/tally.h"

/* An instance of a block job, with all that measures it. */
typedef struct {
    Job job; /* with the instance's own part of the request and of the result */
    Message request;
    Instance instance;
    Load load;
    Probes probes;
    Tally tally;
    LoadUsage usage;
    bool opened, closed;
} Side;

typedef struct {
    double seconds;      /* for each side, in all */
    double turn;         /* the length of one; a lone side runs without a pause */
    double sample_every; /* of a side's own time */
    bool measured;       /* or else this is a warm-up */
    unsigned *random;    /* the state of the random order */
} TurnPlan;

/* The loads are stopped before and after. A side that fails is closed at once, and the others go on. */
bool turns_play(Side *const *sides, size_t count, const TurnPlan *plan, Fault *fault);

/* Ends the load and the server, and completes the side's result. */
bool side_close(Side *side, Fault *fault);
