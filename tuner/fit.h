/* Internal: the least-squares fit of score = point + group. It assumes nothing about the surface's shape. */
#pragma once

#include "tuner/samples.h"

typedef struct {
    int n;
    double *score;      /* for each point; only differences within a component mean anything */
    double *covariance; /* n by n, in units of the noise's variance */
    int *component;     /* the same for points that a chain of shared groups links */
    double noise, df;   /* the variance of one sample, pooled over the points; NAN and 0 if nothing was repeated */
    double stall;       /* how far one sample may be out, beyond what that noise explains; mostly 0 */
    double *drag;       /* for each point, how far its worst sample pulls its score down; INFINITY if it has only one */
} TunerFit;

/* Needs samples in order of group, and none of TUNER_MASTER. */
TunerFit tuner_fit(TunerArena **arena, int n_points, const TunerSamples *samples);

/* point's score less base's. All is unknown if they are in different components. */
StatsEstimate tuner_fit_difference(const TunerFit *fit, int point, int base);

/* The t value at which each of so many one-sided claims may be made, for all to share 2.5%. NAN if df is 0. */
double tuner_fit_critical(const TunerFit *fit, double claims);
