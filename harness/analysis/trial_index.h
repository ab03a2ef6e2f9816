/* An experiment's trials by cell and variant, and how far each cell has got. It lives in the caller's arena. */
#pragma once

#include "harness/model/look_plan.h"

typedef struct TrialIndex TrialIndex;

TrialIndex *trial_index_new(Arena *arena, const Experiment *experiment);
const Experiment *trial_index_experiment(const TrialIndex *index);

/* The trials that count (Trial), in the order of blocks: ok, in their block's latest attempt, and not explaining. */
const GPtrArray *trial_index_get(const TrialIndex *index, const Cell *cell, const Variant *variant);

/* Trials that crashed or hung, in any attempt. */
int trial_index_broken(const TrialIndex *index, const Cell *cell, const Variant *variant);

/* The variant's trial in this cell that read back its settings, or NULL. */
const Trial *trial_index_settings(const TrialIndex *index, const Cell *cell, const Variant *variant);

/* Where a cell stands in the experiment's plan of looks. */
typedef struct {
    bool reached; /* false before the first look: there may be an interval, but no verdict */
    int blocks;   /* later blocks do not count yet, nor do the plan's first `after` */
    int number;   /* its place in the plan's looks */
    const LookPlan *plan;
} Look;

const Look *trial_index_look(const TrialIndex *index, const Cell *cell);

/* Whether a block is among those of its cell's look. */
bool trial_index_is_judged(const TrialIndex *index, const Block *block);

/* How many of the cell's BLOCK_MEASURE are done, up to the first that is not. */
int trial_index_done(const TrialIndex *index, const Cell *cell);

/* One term of a weighted sum over variants. */
typedef struct {
    const Variant *variant;
    double weight;
} Term;

/* A figure of a trial; NAN if it has none. */
typedef double (*TrialFigure)(const Trial *trial, const void *context);

/*
 * The sum (double) in each block, up to the cell's look, that has a figure for every term. Unless it is NULL, `means`
 * gets each term's mean figure over those blocks. The caller frees the array.
 */
GArray *trial_index_contrast(const TrialIndex *index, const Cell *cell, const Term *terms, int n_terms,
                             TrialFigure figure, const void *context, double *means);

/* A TrialFigure: the logarithm of the Metric that `metric` points to. */
double trial_log_metric(const Trial *trial, const void *metric);
