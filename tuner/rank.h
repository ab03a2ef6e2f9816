/* Internal: the search's estimate of each point on one host. It depends on the search's trials alone. */
#pragma once

#include "tuner/samples.h"

typedef struct {
    double gain;        /* in score, over the default */
    double uncertainty; /* roughly its standard error */
    double excess;      /* how far beyond the margin its worst cell falls; 0 if it keeps the guard */
    bool eligible;      /* it has samples, and the search has not dropped it */
} TunerEstimate;

typedef struct {
    TunerSamples samples;
    TunerEstimate *points;
    int winner; /* or TUNER_NO_POINT */
} TunerRanking;

TunerRanking tuner_rank(TunerArena **arena, const TunerSearch *search);

/* Higher is better. A point that seems to break the guard is below the default. optimism is in standard errors. */
double tuner_merit(const TunerEstimate *estimate, double optimism);

/* Whether a point may be recommended for this host. */
bool tuner_acceptable(const TunerEstimate *estimate);
