/*
 * Chooses a host's next blocks. It looks only at the experiment, so a resumed one goes on as if it had never stopped.
 */
#pragma once

#include "harness/base/error.h"
#include "harness/model/experiment.h"

typedef enum {
    PLANNER_ADDED,
    PLANNER_WAIT, /* for other hosts to end their searches */
    PLANNER_DONE,
} PlannerStep;

/* Call when all of the host's blocks are done. It may append blocks and decisions. */
PlannerStep planner_extend(Experiment *experiment, const Host *host);

/* Appends all the blocks that a row still lacks to say why it changed, and returns how many. */
int planner_explain(Experiment *experiment, const Cell *cell, const Variant *variant);

/* ERROR_INPUT if the budget cannot pay for the least that a host with so many cells needs. */
bool planner_check_budget(const Experiment *experiment, int cells, GError **error);

/* The fewest and the most trials of a host with so many cells. */
void planner_trials(const Experiment *experiment, int cells, int *least, int *most);

/* The most trials that the budget allows a host in all, or that of the latest "extend". */
int planner_allowance(const Experiment *experiment, const Host *host);

/* A trial's length with all that goes with it: the host's mean so far, or else a guess. */
double planner_trial_seconds(const Experiment *experiment, const char *host);

/* Measured with release 18 and gcc 12. */
#define COLD_BUILD_CPU_SECONDS 480

/* For the driver's random numbers and the code layout. */
guint32 planner_block_seed(const Experiment *experiment, const Block *block);
