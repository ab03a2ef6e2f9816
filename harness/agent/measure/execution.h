/*
 * Times executions on one instance. An execution is the request's list "before", which is not timed, and then its list
 * "timed"; actions.h has the verbs. It can be left in mid-action, and taken up again.
 *
 * Two executions are also described, outside the timed part: the server's first, and the first that is measured. The
 * result has each one's fields under the prefixes "first_" and "counted_".
 */
#pragma once

#include "harness/agent/measure/instance.h"

typedef enum {
    PHASE_WARMUP,
    PHASE_MEASURE,
    PHASE_EXPLAIN, /* plays the list "explained" in place of "timed", and adds up the times that EXPLAIN reports */
} Phase;

/* Start from {0}. */
typedef struct {
    Instance *instance;
    Phase phase;
    long long count; /* that have ended in this phase */
    double total;    /* their timed seconds */
    double planning, executing;

    /* The execution that is under way. */
    const Field *next; /* its next timed action; NULL between executions */
    bool waiting;      /* for that action, which has begun */
    double spent;
    const char *described; /* the prefix of its fields, or NULL */
    Answer answer;
    long long peak_kb;
} Execution;

void execution_begin_phase(Execution *execution, Instance *instance, Phase phase);

/* Adds the phase's counts to the result. */
void execution_end_phase(const Execution *execution);

/*
 * Takes one step: the untimed part of an execution, or one timed action for so many seconds at most. The time since
 * `since`, a clock_now(), counts toward an action that is under way. Returns false if the instance has failed.
 */
bool execution_step(Execution *execution, double since, double seconds);
