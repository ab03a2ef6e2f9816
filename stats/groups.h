/* Whether runs that should be of one test fall into groups that noise does not explain. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* One variant's runs in one cell. */
typedef struct {
    const double *logs; /* of the results, rising */
    size_t n;
} StatsRuns;

typedef struct {
    const StatsRuns *sides;
    size_t n_sides;
    double least_noise; /* a fraction, such as the results' rounding */
    bool paired;        /* the sides share their drift, so that a small gap in all of them is no sign of groups */
    size_t cells;       /* how many are searched, and share the false alarms */
} StatsCell;

/* Two groups of one side's runs. */
typedef struct {
    size_t side;
    size_t low, high; /* the places of their middle runs */
} StatsGroups;

/* Looks for a side with two groups or more. A lone run is no group, nor are a few among many. */
bool stats_find_groups(const StatsCell *cell, StatsGroups *groups);
