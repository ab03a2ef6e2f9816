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

/* A stalling host is steady, but one of its trials in fifty loses a quarter of its speed. */
#define SURFACE_STALL_RATE 0.02
#define SURFACE_STALL_LOSS 0.25

typedef enum { SURFACE_STEADY, SURFACE_DRIFTING, SURFACE_STALLING } SurfaceHost;

typedef enum { SURFACE_PEAK, SURFACE_PLATEAU, SURFACE_RIDGE, SURFACE_CLIFF, SURFACE_FLAT, SURFACE_SHAPES } SurfaceShape;

typedef struct {
    double truth[SURFACE_POINTS]; /* ln tps */
    double noise;                 /* of one trial */
    double drift, offset;
    bool stalls;
    StatsRandom random;
} Surface;

/* The seed places the optimum, and picks a noise of 1%, 2%, 3%, 4% or 5% in turn. */
Surface surface_new(SurfaceShape shape, uint64_t seed, SurfaceHost host);

const char *surface_name(SurfaceShape shape);

/* The tps of the next trial. */
double surface_measure(Surface *surface, int point);

/* How much slower than the best point this one truly is, as a fraction. */
double surface_loss(const Surface *surface, int point);
