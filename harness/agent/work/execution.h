/*
 * Times executions on one side. An execution is the actions of the list `before`, which are not timed, and then those
 * of the list `timed`. It can be left in mid-action, and taken up again.
 *
 * Two executions are also described, outside the timed part: the server's first, and the first that is measured.
 * No result is read while the clock runs, except in the server's first execution if that is part of the warm-up.
 */
#pragma once

#include "harness/agent/work/work.h"

/* Set the first two, and leave the rest zero. */
typedef struct {
    Side *side;
    PhaseKind
        phase; /* PHASE_EXPLAIN plays the list `explained` in place of `timed`, and adds up what EXPLAIN reports */
    long long count; /* that have ended in this phase */
    double total;    /* their timed seconds */
    double planning, executing;
    double began;    /* the clock_now() at which the first did */
    bool extra;      /* it is neither counted nor timed, and only gives its results */
    bool working;    /* the instruments were last told that work has started */
    double quickest; /* if the side is traced: the seconds of the execution whose trace is kept */

    /* The execution that is under way. */
    const ActionRequest *next; /* its next timed action; NULL between executions */
    bool waiting;              /* for that action, which has begun */
    double spent;
    ExecutionResult *described; /* until its description is whole; otherwise NULL */
} Execution;

/*
 * Takes one step: the untimed part before or after an execution, or one timed action for so many seconds at most. The
 * time since `since`, a clock_now(), counts toward an action that is under way. False if the side has failed.
 */
bool execution_step(Execution *execution, double since, double seconds);

/*
 * Call between executions. Completes the last one's description, and adds the phase's counts to the result. After the
 * measurement it also describes the results.
 */
bool execution_end_phase(Execution *execution);

/* The host's id of the session's backend. */
pid_t execution_backend(const Side *side);
