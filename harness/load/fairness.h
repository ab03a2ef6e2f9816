/*
 * Whether a cell's turns are fair, by the account that the agent keeps of each trial. No signal stops a clock: what a
 * server does once a second, it does more often for each second of its own turns.
 */
#pragma once

#include "harness/model/method.h"
#include "harness/protocol/jobs.h"

/* Keeps the account as probes. */
void fairness_add_probes(Trial *trial, const TurnsResult *account);

typedef struct {
    const char *why; /* the turns are unfair, as a clause; NULL if they are fair */
    double turn;     /* a length that would be fair; 0 if none would */
    double stall;    /* the longest that was seen, in seconds */
} Unfairness;

/* Judges one block that was measured by this method, in the light of the cell's others; or with NULL, all of them. */
Unfairness fairness_check(Arena *arena, const Experiment *experiment, const Cell *cell, const Block *block,
                          const Method *method);

/* The method that takes the place of an unfair one: longer turns, or one trial after another. */
Method fairness_revise(const Experiment *experiment, const Cell *cell, const Method *method, Unfairness unfairness);
