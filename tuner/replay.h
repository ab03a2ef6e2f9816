/* Runs the tuner on recorded measurements. */
#pragma once

#include <stddef.h>

#include "tuner/result.h"

typedef struct {
    int host; /* from 0 */
    int point;
    double value; /* positive */
} TunerRow;

/*
 * Each row is used at most once, in the order given for its host and point. The search leaves every point enough
 * rows to be confirmed: half at most, or two of three. With fewer, a winner or default gives TUNER_TOO_FEW_TRIALS.
 *
 * The plan gives the grid, strategy, seed, direction, margin, confirm_blocks and each host's budget. With a budget of
 * 0, only the rows limit the search. class_ids has one id for each host; NULL puts each in a class of its own.
 * Returns NULL if the budget is below tuner_replay_minimum_budget(). The caller frees the result.
 */
TunerResult *tuner_replay(const TunerPlan *plan, const TunerRow *rows, size_t n_rows, const int *class_ids,
                          int n_hosts);

int tuner_replay_minimum_budget(const TunerPlan *plan, const TunerRow *rows, size_t n_rows, int n_hosts);
