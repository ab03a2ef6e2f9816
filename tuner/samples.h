/*
 * Internal: trials in the form that the models use. A sample is one point in one group, over all cells. Its scores
 * are logarithms, negated for latencies, so that higher is better everywhere inside the package.
 */
#pragma once

#include "stats/interval.h"
#include "tuner/arena.h"
#include "tuner/trials.h"

typedef struct {
    int point, round;
    int group;           /* numbered through the whole list; all 0 when unblocked */
    double score;        /* the mean over the cells */
    const double *cells; /* NAN for a cell that has no trials at all */
} TunerSample;

/* In order of round, group and point. */
typedef struct {
    TunerSample *items;
    int count, n_groups;
} TunerSamples;

/* In place of a cell's index: the mean over the cells. */
#define TUNER_ALL_CELLS (-1)

/* Those of the search, or those of confirmation. The first do not depend on confirmation trials in any way. */
TunerSamples tuner_samples(TunerArena **arena, const TunerSearch *search, bool confirmation);

double tuner_sample_score(const TunerSample *sample, int cell);

bool tuner_trial_has_value(const TunerTrial *trial);

/* Failed ones included. */
int tuner_trials_spent(const TunerSearch *search, bool confirmation);

TunerDrop tuner_drop(const TunerSearch *search, int point);

/* The fall in score at which a point is slower by the margin. */
double tuner_score_margin(const TunerPlan *plan);

/* A difference of scores as a change in the measured value. */
StatsInterval tuner_change(const TunerPlan *plan, StatsEstimate difference, double level);
