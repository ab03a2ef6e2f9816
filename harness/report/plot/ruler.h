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
} Ruler;

/* With about so many ticks. */
Ruler ruler_new(Arena *arena, const Plot *plot, const PlotAxis *axis, int ticks);

/* A value beyond an end is at that end. */
double ruler_pixel(const Ruler *ruler, double value);
