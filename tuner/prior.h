/*
 * Internal: a surface as a sum of cosine waves, one for each point, and how large each wave is expected to be.
 * A wave's id is a point's id, with the values read as frequencies. Wave 0 is the constant.
 */
#pragma once

#include "tuner/arena.h"
#include "tuner/grid.h"

enum { TUNER_NOISE, TUNER_SCALE, TUNER_DECAY, TUNER_AXIS_WEIGHT, TUNER_SHAPES = TUNER_AXIS_WEIGHT + TUNER_MAX_AXES };

typedef struct {
    const TunerGrid *grid;
    int n;
    double *cosines[TUNER_MAX_AXES], *scratch;
    unsigned *active;           /* for each wave, a bit for each axis that it varies along */
    double *roughness;          /* for each wave, the log of its squared frequency */
    double shape[TUNER_SHAPES]; /* how far the fit has moved each parameter from its first guess */
    double noise;               /* the variance of one sample */
    double *variance;           /* of each wave's amplitude */
} TunerPrior;

/* What the prior is fitted to. */
typedef struct {
    const double *waves; /* of the points' means */
    double noise_share;  /* of one sample's variance that is left in each wave */
    double squares, df;  /* of repeated samples about their means */
} TunerEvidence;

/* A first guess for scores whose variance is 1. */
TunerPrior tuner_prior(TunerArena **arena, const TunerGrid *grid);

/* Both are in place and orthonormal, and each undoes the other. */
void tuner_to_waves(const TunerPrior *prior, double *values);
void tuner_to_points(const TunerPrior *prior, double *values);

/* Moves each parameter, in steps of this size, for as long as that makes the evidence more likely. */
void tuner_prior_fit(TunerPrior *prior, const TunerEvidence *evidence, double step);
