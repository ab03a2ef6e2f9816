/* The lines, dots, bars and tiles of a plot. */
#include "harness/report/plot/canvas.h"

#include <math.h>

#define CROWD 60 /* with more points, dots are smaller */

/*
 * Okabe and Ito's colours for colour-blind readers, without the black and the yellow, which each vanish in one theme.
 */
static const char *const colours[] = {"#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00"};

/* Circle, square, triangle, diamond and inverted triangle. Five shapes and six colours give 30 styles. */
static const struct {
    int corners;
    double turn, size;
} shapes[] = {{0, 0, 1}, {4, 0.125, 1.25}, {3, 0, 1.4}, {4, 0, 1.3}, {3, 0.5, 1.4}};

static const char *colour_of(const PlotSeries *series)
{
    return colours[(size_t)series->style % G_N_ELEMENTS(colours)];
}

static const PlotPoint *point_at(const PlotSeries *series, guint i)
{
    return &g_array_index(series->points, PlotPoint, i);
}

static bool is_placed(const PlotPoint *point)
{
    return isfinite(point->x) && isfinite(point->y);
}

static void close_element(GString *out, const char *tag, const char *tip)
{
    if (!tip) {
        g_string_append(out, "/>\n");
        return;
    }
    g_string_append_c(out, '>');
    markup_element(out, "title", tip);
    g_string_append_printf(out, "</%s>\n", tag);
}

static void draw_dot(GString *out, const PlotSeries *series, const PlotPoint *pixel, double radius)
{
    size_t shape = (size_t)series->style % G_N_ELEMENTS(shapes);
    int corners = shapes[shape].corners;

    if (corners)
        g_string_append(out, "<polygon points=\"");
    else
        g_string_append_printf(out, "<circle cx=\"%.1f\" cy=\"%.1f\" r=\"%.1f", pixel->x, pixel->y, radius);
    for (int i = 0; i < corners; i++) {
        double angle = 2 * G_PI * (shapes[shape].turn + (double)i / corners), reach = radius * shapes[shape].size;

        g_string_append_printf(out, "%s%.1f,%.1f", i ? " " : "", pixel->x + reach * sin(angle),
                               pixel->y - reach * cos(angle));
    }
    g_string_append(out, pixel->hollow ? "\" fill-opacity=\"0\"" : "\"");
    close_element(out, corners ? "polygon" : "circle", pixel->tip);
}

/* A series' place among those of its kind, and their number. */
static int rank_of(const Plot *plot, const PlotSeries *series, int *count)
{
    int rank = 0;

    *count = 0;
    EACH (PlotSeries, other, plot->series) {
        rank = other == series ? *count : rank;
        *count += other->kind == series->kind;
    }
    return rank;
}

/* A horizontal offset, so that the intervals of several series at one x do not overlap. */
static double shift_of(const Canvas *canvas, const PlotSeries *series)
{
    int count, rank = rank_of(canvas->plot, series, &count);

    return series->kind == SERIES_INTERVALS ? (rank - (count - 1) / 2.0) * fmin(10, 30.0 / count) : 0;
}

static void draw_dots(const Canvas *canvas, const PlotSeries *series)
{
    double shift = shift_of(canvas, series);

    for (guint i = 0; i < series->points->len; i++) {
        PlotPoint pixel = *point_at(series, i);

        if (!is_placed(&pixel))
            continue;
        pixel.x = axis_pixel(&canvas->x, pixel.x) + shift;
        pixel.y = axis_pixel(&canvas->y, pixel.y);
        draw_dot(canvas->out, series, &pixel, series->points->len > CROWD ? 1.8 : 3);
    }
}

/* A bound that is off the axis gets no cap. */
static void draw_stroke(const Canvas *canvas, const PlotPoint *point, double shift)
{
    double x = axis_pixel(&canvas->x, point->x) + shift, bounds[] = {point->low, point->high};

    if (!is_placed(point) || isnan(point->low) || isnan(point->high))
        return;
    g_string_append_printf(canvas->out, "<path fill=\"none\" stroke-width=\"1.5\" d=\"M%.1f %.1fV%.1f", x,
                           axis_pixel(&canvas->y, point->low), axis_pixel(&canvas->y, point->high));
    for (int i = 0; i < 2; i++) {
        if (bounds[i] >= canvas->y.first && bounds[i] <= canvas->y.last)
            g_string_append_printf(canvas->out, "M%.1f %.1fh8", x - 4, axis_pixel(&canvas->y, bounds[i]));
    }
    g_string_append(canvas->out, "\"/>\n");
}

static void draw_intervals(const Canvas *canvas, const PlotSeries *series)
{
    for (guint i = 0; i < series->points->len; i++)
        draw_stroke(canvas, point_at(series, i), shift_of(canvas, series));
    draw_dots(canvas, series);
}

static void append_corner(const Canvas *canvas, bool first, double x, double y)
{
    g_string_append_printf(canvas->out, "%c%.1f %.1f", first ? 'M' : 'L', axis_pixel(&canvas->x, x),
                           axis_pixel(&canvas->y, y));
}

/* Traces have no dots to tell them apart, so they have dashes. */
static void open_trace(GString *out, const PlotSeries *series)
{
    static const char *const dashes[] = {"none", "6 2", "2 2", "8 2 2 2", "3 5"};

    if (series->kind == SERIES_TRACE)
        g_string_append_printf(out, "<path fill=\"none\" stroke-width=\"1.2\" stroke-dasharray=\"%s\" d=\"",
                               dashes[(size_t)series->style % G_N_ELEMENTS(dashes)]);
    else
        g_string_append(out, "<path fill=\"none\" stroke-width=\"2\" stroke-linejoin=\"round\" d=\"");
}

static void draw_trace(const Canvas *canvas, const PlotSeries *series)
{
    open_trace(canvas->out, series);
    for (guint i = 0; i < series->points->len; i++) {
        const PlotPoint *point = point_at(series, i);
        bool first = i == 0 || !is_placed(point - 1), last = i + 1 == series->points->len || !is_placed(point + 1);

        if (!is_placed(point))
            continue;
        append_corner(canvas, first, point->x, point->y);
        g_string_append(canvas->out, first && last ? "m-3 0h6" : "");
    }
    g_string_append(canvas->out, "\"/>\n");
}

static bool is_bounded(const PlotPoint *point)
{
    return is_placed(point) && !isnan(point->low) && !isnan(point->high);
}

/* The band has a gap at a point without bounds. A single point gets an error bar in place of a band. */
static void draw_line(const Canvas *canvas, const PlotSeries *series)
{
    for (guint first = 0, end; first < series->points->len; first = end + 1) {
        for (end = first; end < series->points->len && is_bounded(point_at(series, end));)
            end++;
        if (end - first == 1)
            draw_stroke(canvas, point_at(series, first), 0);
        if (end - first < 2)
            continue;
        g_string_append(canvas->out, "<path stroke=\"none\" fill-opacity=\"0.22\" d=\"");
        for (guint i = first; i < end; i++)
            append_corner(canvas, i == first, point_at(series, i)->x, point_at(series, i)->high);
        for (guint i = end; i > first; i--)
            append_corner(canvas, false, point_at(series, i - 1)->x, point_at(series, i - 1)->low);
        g_string_append(canvas->out, "Z\"/>\n");
    }
    draw_trace(canvas, series);
    draw_dots(canvas, series);
}

/* A row has its name on top, and then a bar for each series, which ends in the series' dot. */
static void draw_bars(const Canvas *canvas, const PlotSeries *series)
{
    int count, rank = rank_of(canvas->plot, series, &count);

    for (guint i = 0; i < series->points->len; i++) {
        PlotPoint pixel = *point_at(series, i);

        if (!is_placed(&pixel))
            continue;
        pixel.x = axis_pixel(&canvas->x, pixel.x);
        pixel.y = axis_pixel(&canvas->y, pixel.y - 0.5) + LINE + (rank + 0.5) * BAR;
        g_string_append_printf(canvas->out, "<path stroke-width=\"4\" d=\"M%.1f %.1fH%.1f\"/>\n",
                               axis_pixel(&canvas->x, 0), pixel.y, pixel.x);
        draw_dot(canvas->out, series, &pixel, 3);
    }
}

/* Tiles are translucent, so that a change of zero has the page's own colour, and text is readable on every tile. */
static void draw_tile(const Canvas *canvas, const PlotPoint *tile, double hottest)
{
    double left = axis_pixel(&canvas->x, tile->x - 0.5), width = axis_pixel(&canvas->x, tile->x + 0.5) - left;
    double top = axis_pixel(&canvas->y, tile->y - 0.5), height = axis_pixel(&canvas->y, tile->y + 0.5) - top;
    double gap = fmin(1.5, width / 8);

    g_string_append_printf(canvas->out,
                           "<rect x=\"%.1f\" y=\"%.1f\" width=\"%.1f\" height=\"%.1f\" fill=\"%s\" "
                           "fill-opacity=\"%.2f\" stroke=\"currentColor\" %s",
                           left + gap, top + 1.5, width - 2 * gap, height - 3, tile->heat < 0 ? "#D55E00" : "#0072B2",
                           isfinite(tile->heat) ? 0.7 * fabs(tile->heat) / hottest : 0,
                           tile->framed ? "stroke-width=\"2\"" : "stroke-opacity=\"0.15\"");
    close_element(canvas->out, "rect", tile->tip);
    if (tile->text && markup_width(tile->text, FONT - 1) <= width - 2 * gap)
        canvas_text(canvas, left + width / 2, top + height / 2 + 4,
                    " text-anchor=\"middle\" font-size=\"11\" fill=\"currentColor\" stroke=\"none\" "
                    "pointer-events=\"none\"",
                    tile->text);
}

static void draw_tiles(const Canvas *canvas, const PlotSeries *series)
{
    double hottest = 1;

    for (guint i = 0; i < series->points->len; i++)
        hottest = isfinite(point_at(series, i)->heat) ? fmax(hottest, fabs(point_at(series, i)->heat)) : hottest;
    for (guint i = 0; i < series->points->len; i++)
        draw_tile(canvas, point_at(series, i), hottest);
}

static void open_group(GString *out, const PlotSeries *series, const char *class)
{
    g_string_append_printf(out, "<g class=\"%s\" fill=\"%s\" stroke=\"%s\">\n", class, colour_of(series),
                           colour_of(series));
}

void marks_draw(const Canvas *canvas, const PlotSeries *series)
{
    static void (*const painters[])(const Canvas *, const PlotSeries *) = {
        [SERIES_LINE] = draw_line,           [SERIES_TRACE] = draw_trace, [SERIES_DOTS] = draw_dots,
        [SERIES_INTERVALS] = draw_intervals, [SERIES_BARS] = draw_bars,   [SERIES_TILES] = draw_tiles};

    open_group(canvas->out, series, "series");
    painters[series->kind](canvas, series);
    g_string_append(canvas->out, "</g>\n");
}

void marks_key(const Canvas *canvas, const PlotSeries *series, double x, double y)
{
    open_group(canvas->out, series, "key");
    if (series->kind == SERIES_LINE || series->kind == SERIES_TRACE) {
        open_trace(canvas->out, series);
        g_string_append_printf(canvas->out, "M%.1f %.1fh16\"/>\n", x - 8, y);
    }
    if (series->kind != SERIES_TRACE)
        draw_dot(canvas->out, series, &(PlotPoint){.x = x, .y = y}, 3);
    g_string_append(canvas->out, "</g>\n");
}
