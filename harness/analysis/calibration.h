/* How noisy a host is, from a variant against itself. docs/statistics.md gives the method. */
#pragma once

#include "harness/analysis/analysis.h"
#include "harness/model/method.h"

/* What trials of one length would do. Noise is the standard deviation of one trial's logarithm. */
typedef struct {
    double seconds, noise;
    int blocks;  /* that show the cell's `change`; 0 if too many would be needed */
    double time; /* that those take */
} TrialLength;

typedef struct {
    const Cell *cell;
    int blocks;
    double noise, noise_low, noise_high; /* at the length that was run, with its 95% interval */
    double change;                       /* the smallest that those blocks can show */
    double overhead;                     /* a trial's seconds outside its warm-up and measurement */
    GPtrArray *lengths;                  /* TrialLength, rising; the last is the one that was run */
    const TrialLength *soonest;
    Method method;
} CellNoise;

/* A CellNoise for each cell that has two whole blocks. `progress` leads from a Trial to its ProgressPoints. */
GPtrArray *calibration_noises(const Analysis *analysis, GHashTable *progress);

/* At the longest length that is no longer than this. */
double calibration_noise_at(const CellNoise *noise, double seconds);
