/* Internal: a plot's axis, fitted to its data. */
#pragma once

#include "harness/report/plot/plot.h"

typedef struct {
    double value;
    const char *text;
} Tick;

typedef struct {
    PlotScale scale;
    double first, last; /* the values at its ends */
    double start, end;  /* the same in pixels, which the caller sets */
    GPtrArray *ticks;   /* Tick, ascending */
} FittedAxis;

/* With about so many ticks. */
FittedAxis axis_fit(Arena *arena, const Plot *plot, const PlotAxis *axis, int ticks);

/* A value beyond an end is at that end. */
double axis_pixel(const FittedAxis *fitted, double value);
