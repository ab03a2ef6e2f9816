/* Internal: a plot while it is drawn. svg.c lays it out, and marks.c draws its data. */
#pragma once

#include "harness/report/plot/axis.h"
#include "harness/report/plot/markup.h"

#define LINE 16.0
#define BAR 9.0

typedef struct {
    Arena *arena;
    const Plot *plot;
    GString *out;
    double width;
    double bottom; /* of what is laid out so far */
    FittedAxis x, y;
} Canvas;

/* `y` is the baseline. `attributes` are markup. */
void canvas_text(const Canvas *canvas, double x, double y, const char *attributes, const char *text);

void marks_draw(const Canvas *canvas, const PlotSeries *series);

/* A series' sign in the legend. */
void marks_key(const Canvas *canvas, const PlotSeries *series, double x, double y);
