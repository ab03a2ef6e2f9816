/* The trials of one host's search so far, and the groups in which more are asked for. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "tuner/plan.h"

typedef struct {
    int point; /* or TUNER_MASTER */
    int cell;  /* from 0 to plan.cells - 1 */
    int round; /* from 0; ignored in confirmation */
    int group; /* its index in the round; in confirmation, the block's number */
    bool confirmation;
    double value; /* tps or latency. A failed trial may be passed as NAN: it counts against the budget only. */
} TunerTrial;

/* Whether, and when, a point failed to build or crashed. The search's winner ignores what happened in confirmation. */
typedef enum { TUNER_LIVE, TUNER_DROPPED_IN_SEARCH, TUNER_DROPPED_IN_CONFIRMATION } TunerDrop;

/* One host's search so far. */
typedef struct {
    TunerPlan plan;
    /* At most one with a value for each point, cell and group. A point counts in a group if it has every cell there. */
    const TunerTrial *trials;
    size_t n_trials;
    int rounds;               /* handed out so far */
    const TunerDrop *dropped; /* for each point; NULL if none is */
    const int *limits;        /* for each point, the most trials in a cell that the search may take; NULL for any */
    bool finished;            /* confirmation has run to its planned end */
    int class_id;             /* any number, shared by hosts of one architecture and CPU model */
} TunerSearch;

/* Run as one block in every cell, in shuffled order. No point is in it twice. */
typedef struct {
    int n_points;
    int points[TUNER_MAX_GROUP];
} TunerGroup;

typedef struct {
    int n_groups; /* 0 when the search is over */
    TunerGroup *groups;
} TunerRound;
