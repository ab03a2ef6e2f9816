/* A simulated host that runs whatever the real planner asks for. All figures are of a trial's logarithm. */
#pragma once

#include "harness/model/experiment.h"
#include "stats/random.h"

typedef struct {
    const char *name;
    double noise;    /* the standard deviation of a trial */
    double drift;    /* that of a random walk's step, from trial to trial */
    bool skewed;     /* the noise is exponential, with its tail toward slow */
    double outliers; /* the fraction of trials that lose 10% to 30% */
} HostKind;

typedef struct {
    const HostKind *kind;
    StatsRandom random;
    double level;
} SimulatedHost;

/* The next trial's result, where the truth is 1. */
double host_trial(SimulatedHost *host);

/* Runs an experiment of two variants to its end. Each cell has its own true ratio. A trial takes 30 seconds. */
void host_play(Experiment *experiment, const HostKind *kind, const double *ratios, guint64 seed);
