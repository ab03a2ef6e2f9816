/* The points that a search chooses from: every combination of the constants' values. Values are known by index. */
#pragma once

#include <stdbool.h>

#define TUNER_MAX_AXES 8
#define TUNER_MAX_POINTS 1000

/* Points count from 0, and the last axis changes fastest. These two ids are outside every grid. */
#define TUNER_NO_POINT (-1)
#define TUNER_MASTER (-2) /* the unpatched baseline, measured in confirmation only */

/* One constant. */
typedef struct {
    int values; /* how many, in ascending order */
    int default_value;
    bool unordered; /* words, such as on and off: neighbours are no more alike than any other two */
} TunerAxis;

typedef struct {
    int n_axes;
    TunerAxis axes[TUNER_MAX_AXES];
} TunerGrid;

/* 0 if the grid is malformed or past a limit. Every other function of the package needs a grid that has points. */
int tuner_points(const TunerGrid *grid);

/* values holds one index for each axis. */
int tuner_point(const TunerGrid *grid, const int *values);

/* The index of a point's value on one axis. */
int tuner_value(const TunerGrid *grid, int point, int axis);

/* How far apart the ids of two points are that are neighbours on this axis. */
int tuner_stride(const TunerGrid *grid, int axis);

int tuner_default_point(const TunerGrid *grid);
