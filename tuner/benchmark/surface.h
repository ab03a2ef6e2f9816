/* Simulated hosts whose true results are known, for the benchmark and the tuner's tests. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "stats/random.h"

/* Three constants of five values each. The default is the middle point. */
#define SURFACE_AXES 3
#define SURFACE_VALUES 5
#define SURFACE_POINTS 125
#define SURFACE_DEFAULT 62

/* A drifting host's speed wanders by 3%, and keeps 95% of its offset from one trial to the next. */
#define SURFACE_DRIFT 0.03
#define SURFACE_MEMORY 0.95

typedef enum { SURFACE_PEAK, SURFACE_PLATEAU, SURFACE_RIDGE, SURFACE_CLIFF, SURFACE_FLAT, SURFACE_SHAPES } SurfaceShape;

typedef struct {
    double truth[SURFACE_POINTS]; /* ln tps */
    double noise;                 /* of one trial */
    double drift, offset;
    StatsRandom random;
} Surface;

/* The seed places the optimum, and picks a noise of 1%, 2%, 3%, 4% or 5% in turn. */
Surface surface_new(SurfaceShape shape, uint64_t seed, bool drifting);

const char *surface_name(SurfaceShape shape);

/* The tps of the next trial. */
double surface_measure(Surface *surface, int point);

/* How much slower than the best point this one truly is, as a fraction. */
double surface_loss(const Surface *surface, int point);
