/* What one host's search is asked to do, and how its budget is divided. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "tuner/grid.h"

#define TUNER_MAX_GROUP 10

/* The range of confirmation blocks that the tuner picks from. A plan may fix any number from 2. */
#define TUNER_MIN_BLOCKS 4
#define TUNER_MAX_BLOCKS 20
#define TUNER_MAX_SHORT_BLOCKS 50

typedef enum { TUNER_RACE, TUNER_GRID } TunerStrategy;

typedef struct {
    TunerGrid grid;
    TunerStrategy strategy;
    uint64_t seed;
    int cells;            /* on this host; at least 1 */
    int hosts;            /* in this host's experiment; at least 1. They share one 95%, and confirm each other. */
    bool lower_is_better; /* the values are latencies */
    double margin;        /* a fraction */
    bool with_master;     /* confirmation measures TUNER_MASTER too */
    bool unblocked;       /* a group's trials were not run back to back, so nothing is paired; replay sets it */
    bool short_trials;    /* a trial takes a few seconds, so confirmation can afford more blocks */
    int budget;           /* trials on this host over all cells, confirmation included; may change between rounds */
    int confirm_blocks;   /* 0 to let the budget decide */
    int max_group;        /* from 3; 0 for TUNER_MAX_GROUP */
} TunerPlan;

typedef struct {
    int search_trials;
    int confirm_trials; /* held back for the most points that confirmation can have */
    int confirm_blocks;
} TunerSplit;

int tuner_group_size(const TunerPlan *plan);

/* Enough to measure every point once and to confirm. Ignores plan->budget. */
int tuner_minimum_budget(const TunerPlan *plan);

/* About three trials for each point and cell in a race, four in a grid, and more when points are few. */
int tuner_default_budget(const TunerPlan *plan);

TunerSplit tuner_split(const TunerPlan *plan);

/* The trials in each cell of the first pass over this many points, in which every group repeats a reference point. */
int tuner_pass_trials(const TunerPlan *plan, int points);
