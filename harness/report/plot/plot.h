/* Plots as SVG, with no script: a point's figures are in its tooltip. All text is plain. Functions copy theirs. */
#pragma once

#include <stdbool.h>

#include "harness/base/arena.h"

typedef enum {
    SCALE_LINEAR,
    SCALE_WHOLE,  /* ticks at whole numbers only */
    SCALE_CHANGE, /* 0.05 is labelled +5%; zero is always shown, and has a line */
    SCALE_RATIO,  /* the same, but labelled 1.05 */
    SCALE_LOG,    /* ticks at the points' own values, which are positive: for client counts */
    SCALE_DATE,   /* seconds since 1970 */
    SCALE_NAMES,  /* value i stands for names[i]; upright, the first is at the top */
} PlotScale;

typedef struct {
    const char *title; /* may be NULL */
    PlotScale scale;
    GPtrArray *names; /* char */
    bool from_zero;
    double least, most; /* unless they are equal, it takes in at least these */
    /*
     * If not 0, a bound that is beyond this and beyond twice its point's value runs off the axis, and does not widen
     * it.
     */
    double limit;
} PlotAxis;

typedef enum {
    SERIES_LINE,      /* joined dots, in a band from low to high */
    SERIES_TRACE,     /* a thin line alone; a point whose y is NAN lifts the pen */
    SERIES_DOTS,      /* dots alone */
    SERIES_INTERVALS, /* dots, each on a stroke from low to high */
    SERIES_BARS,      /* from 0 to x, in the row that y names */
    SERIES_TILES,     /* a heat map over two axes of names: blue where `heat` is above 0, and orange below */
} SeriesKind;

typedef struct {
    double x, y;
    double low, high; /* of y; NAN if unknown */
    double heat;      /* a tile's; NAN leaves it blank. The largest, or 1 if that is more, has the full colour. */
    const char *text; /* on a tile, if it fits */
    const char *tip;
    bool hollow; /* a dot that counts for less */
    bool framed; /* a tile that stands out */
} PlotPoint;

typedef struct {
    SeriesKind kind;
    const char *name; /* for the legend; may be NULL */
    int style;        /* a colour and a shape; by default the series' place in the plot */
    GArray *points;   /* PlotPoint */
} PlotSeries;

typedef struct {
    double x;
    const char *text;
} PlotMarker;

typedef struct Plot {
    Arena *arena;
    const char *title;
    const char *note; /* below the plot; may be NULL */
    PlotAxis x, y;
    double margin; /* unless 0: y from -margin to +margin is shaded */
    bool wide;     /* on a large screen it takes a row of its own */
    GPtrArray *series, *markers;
} Plot;

Plot *plot_new(Arena *arena, const char *format, ...) G_GNUC_PRINTF(2, 3);
PlotSeries *plot_series(Plot *plot, SeriesKind kind, const char *name);

/*
 * Adds a point without bounds. The pointer is for setting its other fields, and is valid until the next point is added.
 */
PlotPoint *plot_point(PlotSeries *series, double x, double y);

bool plot_has_points(const Plot *plot);

/* A dashed upright line, with a number that the legend explains. */
void plot_marker(Plot *plot, double x, const char *text);

/* In the colour of the text around it, or as a `file` black on white. For the caller to free. */
char *plot_svg(const Plot *plot, int width, bool file);
