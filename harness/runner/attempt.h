/* One attempt at a block: which of its trials are still wanted. */
#pragma once

#include "harness/runner/run.h"

typedef struct {
    Worker *worker;
    Experiment *experiment;
    Block *block;
    const Cell *cell;
    const Trial *last; /* of this attempt */
    bool *measured;    /* by variant, in this attempt */
    TrialOrder order;
} Attempt;

/* Fills in the rest from the stored trials. `measured` must have a place for each variant. */
void attempt_read(Attempt *attempt);

bool attempt_wants(const Attempt *attempt, const Variant *variant);

/* NULL when the attempt is whole. */
const Variant *attempt_next_variant(const Attempt *attempt);

/* Everything is built and loaded first, so that the trials can follow each other at once. */
bool attempt_prepare(Attempt *attempt, GError **error);

bool attempt_is_one_job(const Attempt *attempt);

/* The next variant that is wanted, or all that are if they share a job. Returns how many. */
int attempt_choose_sides(const Attempt *attempt, const Variant *next, SideOrder *sides);
