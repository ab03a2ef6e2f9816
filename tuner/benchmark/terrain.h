/* A simulated host whose truth is a table, for tests. They may change it between the search and confirmation. */
#pragma once

#include "tuner/benchmark/rig.h"

#define TERRAIN_CELLS 8

typedef struct {
    TunerPlan plan;
    double height[TERRAIN_CELLS][TUNER_MAX_POINTS]; /* ln of the value; NAN crashes */
    double master;                                  /* its height in every cell */
    double noise;
    double trend; /* added to every height, once more with each trial */
    int trials;
    StatsRandom random;
} Terrain;

/* Flat, with a plan for a race: one cell, one host, a margin of 2%, and the middle values as the default. */
Terrain terrain_new(int axes, int values, double noise, uint64_t seed);

/* Sets a point's height in every cell. */
void terrain_set(Terrain *terrain, int point, double height);

/* Every step from the top along an axis costs this much height, and the default's height is 0. */
void terrain_hill(Terrain *terrain, int top, double step);

/* A plan's budget of 0 becomes the default one. The rig borrows the terrain. */
void terrain_rig(Terrain *terrain, Rig *rig);

/* One whole experiment on these hosts, each a class of its own. The caller frees the result. */
TunerResult *terrain_tune(Terrain *terrains, int n);
