/*
 * Change points in a series that grows by one estimate a night. docs/statistics.md gives the method.
 *
 * Each night is judged from the nights up to it alone, so a later night never moves or withdraws a step, and what a
 * history shows is what was acted on.
 */
#pragma once

#include "stats/interval.h"

typedef struct {
    StatsEstimate estimate; /* the mean log ratio of df + 1 blocks; df is at least 1 */
    int family;             /* how many series were watched that night, and share the false alarms */
} StatsNight;

typedef struct {
    int at;               /* the likeliest first night of the new level. 0: the series starts away from zero. */
    int earliest, latest; /* that it may also be */
    int found;            /* the night that showed it */
    StatsEstimate size;   /* as known that night */
} StatsStep;

/*
 * Writes the steps in order, at most n, and returns how many. With `from_zero` these are the series' first
 * nights, and it is taken to have been at exactly zero before them.
 */
size_t stats_steps(const StatsNight *nights, size_t n, bool from_zero, StatsStep *steps);

/* The mean of n > 0 nights with no step among them. Its error allows for noise between nights as well as within. */
StatsEstimate stats_level(const StatsNight *nights, size_t n);
