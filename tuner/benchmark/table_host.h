/* A simulated host whose true speeds are in a table. A test may change them between the search and confirmation. */
#pragma once

#include "tuner/benchmark/sim_run.h"

#define TABLE_HOST_CELLS 8

typedef struct {
    TunerPlan plan;
    double height[TABLE_HOST_CELLS][TUNER_MAX_POINTS]; /* ln of the value; NAN crashes */
    double master;                                     /* its height in every cell */
    double noise;
    double trend; /* added to every height, once more with each trial */
    int trials;
    StatsRandom random;
} TableHost;

/* Flat, with a plan for a race: one cell, one host, a margin of 2%, and the middle values as the default. */
TableHost table_host_new(int axes, int values, double noise, uint64_t seed);

/* Sets a point's height in every cell. */
void table_host_set(TableHost *table, int point, double height);

/* Every step from the top along an axis costs this much height, and the default's height is 0. */
void table_host_hill(TableHost *table, int top, double step);

/* A plan's budget of 0 becomes the default one. The run borrows the host. */
void table_host_start(TableHost *table, SimRun *sim);

/* One whole experiment on these hosts, each a class of its own. The caller frees the result. */
TunerResult *table_host_tune(TableHost *tables, int n);
