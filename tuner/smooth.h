/* Internal: each point's likeliest score, given its own samples and its neighbours'. For ranking, never for claims. */
#pragma once

#include "tuner/samples.h"

typedef struct {
    double *score;       /* for each point, up to a constant; all 0 if there is nothing to go on */
    double *uncertainty; /* roughly the standard error of each */
    double *miss;        /* how far the mean of each point's own samples lies above its score */
    double noise;        /* the standard deviation of one sample */
} TunerSmooth;

/* cell may be TUNER_ALL_CELLS. */
TunerSmooth tuner_smooth(TunerArena **arena, const TunerGrid *grid, const TunerSamples *samples, int cell);
