/* Simulated nights of one cell: 6 blocks of two trials each, at 2% noise per trial. */
#pragma once

#include "stats/random.h"
#include "stats/steps.h"

typedef struct {
    const char *name;
    double between;  /* noise that all of a night's blocks share */
    double outliers; /* the share of trials that lose 10% to 30% */
    double bad;      /* the share of nights with four times the noise */
} NoiseModel;

/* `level` is the true log ratio. */
StatsNight nights_draw(StatsRandom *random, const NoiseModel *model, double level, int cells);

typedef struct {
    double all, after_a_month;
} FalseSteps;

/* The mean number of steps, of any size and direction, in the first year of a matrix in which nothing changes. */
FalseSteps nights_false_steps(const NoiseModel *model, int cells, int years, uint64_t seed);

typedef struct {
    double found[3]; /* the share of steps that were found by their first, second and third night */
    double covered;  /* of those, the share whose plausible nights hold the true one */
} Detection;

/* A loss of `size` in one of so many cells, after `quiet` nights. */
Detection nights_detection(const NoiseModel *model, int cells, int quiet, double size, int runs, uint64_t seed);
