/* How a cell is measured. method_choose() chooses once for each cell, and the choice is stored. */
#pragma once

#include "harness/model/experiment.h"

typedef enum {
    METHOD_SELF_TIMED, /* one trial after another; the driver is run twice, to warm up and then to time itself */
    METHOD_SEQUENCE,   /* one trial after another, each as one long turn on warm connections */
    METHOD_TURNS,      /* all of a block's servers are up, and their loads run in turns */
} MethodKind;

/* As the database has them, in the order of MethodKind. */
extern const char *const method_names[];

/* Trials of so many seconds or more are long. A cell gets at most so many blocks by default, or so many long ones. */
#define LONG_TRIAL 5
#define DEFAULT_MAX 60
#define DEFAULT_MAX_LONG 20

typedef struct Method {
    MethodKind kind;
    double turn, warmup, duration; /* in seconds; the last two are each trial's own time */
    bool colocated;                /* each driver shares one CPU with its own backends */
    bool padded;                   /* each block links its servers anew; see agent/build/layout.h */
    int spare_wal_mb;
    const char *why_not; /* why "turns: auto" took none, as a clause; otherwise NULL */

    /*
     * The servers run under callgrind, all at once. `duration` is then the time of one execution or transaction without
     * callgrind, and for a loop `executions` is the number of transactions. It is not stored: the metric tells.
     */
    bool counted;

    /* For a workload that is timed by its executions. */
    int executions; /* in each trial; 0 for as many as the duration holds */
    bool sliced;    /* a turn may end within an execution */
    int limit;      /* one that takes more seconds has hung */

    int total_limit; /* if not 0, so has any after so many seconds of the trial. It is not stored. */
} Method;

/* Until one is chosen, and for a loop with "turns: off", it is METHOD_SELF_TIMED with the matrix's lengths. */
Method experiment_method(const Experiment *experiment, const Cell *cell);

bool experiment_has_method(const Experiment *experiment, const Cell *cell);

/* Before the cell's first trial. It also makes the cell's first plan of looks anew, for trials of this length. */
void experiment_set_method(Experiment *experiment, const Cell *cell, const Method *method);
