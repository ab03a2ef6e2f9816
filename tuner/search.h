/*
 * Decides what to measure next. Nothing is kept between calls: the same trials always give the same answer, in
 * whatever order they are listed, so an experiment resumes from its stored trials.
 *
 * For each host, call tuner_next_round() and run the round, until it is empty. Once all hosts are that far, run
 * tuner_confirm_blocks() blocks of tuner_confirm_points() on each. Then see tuner/result.h.
 *
 * The package only borrows its arguments. Like GLib, it aborts when memory runs out.
 */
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

/* When a point failed to build or crashed. The search's winner ignores what happened in confirmation. */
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

/* The round numbered search->rounds, which fits what is left of the budget. The caller clears it. */
TunerRound tuner_next_round(const TunerSearch *search);

void tuner_round_clear(TunerRound *round);

/*
 * The points to confirm, rising: the default, each host's winner and the portable candidate. points needs room for
 * n_hosts + 2. Returns how many. Each host skips those that it has dropped, and the caller adds TUNER_MASTER.
 */
int tuner_confirm_points(const TunerSearch *hosts, int n_hosts, int *points);

/* The plan's number, or fewer if the budget shrank after it was spent. Ask once, before confirmation starts. */
int tuner_confirm_blocks(const TunerSearch *search);
