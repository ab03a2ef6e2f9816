#include "harness/report/plot/plot.h"

#include <math.h>

Plot *plot_new(Arena *arena, const char *format, ...)
{
    Plot *plot = ARENA_NEW(arena, Plot, 1);
    va_list arguments;

    va_start(arguments, format);
    *plot = (Plot){arena, arena_take(arena, g_strdup_vprintf(format, arguments)), .series = arena_list(arena),
                   .markers = arena_list(arena)};
    va_end(arguments);
    return plot;
}

PlotSeries *plot_series(Plot *plot, SeriesKind kind, const char *name)
{
    PlotSeries *series = ARENA_NEW(plot->arena, PlotSeries, 1);

    *series = (PlotSeries){
        .kind = kind,
        .name = arena_copy(plot->arena, name),
        .style = list_length(plot->series),
        .points = arena_own(plot->arena, g_array_new(FALSE, FALSE, sizeof(PlotPoint)), (GDestroyNotify)g_array_unref)};
    g_ptr_array_add(plot->series, series);
    return series;
}

PlotPoint *plot_point(PlotSeries *series, double x, double y)
{
    PlotPoint point = {x, y, .low = NAN, .high = NAN, .heat = NAN};

    g_array_append_val(series->points, point);
    return &g_array_index(series->points, PlotPoint, series->points->len - 1);
}

bool plot_has_points(const Plot *plot)
{
    EACH (PlotSeries, series, plot->series) {
        for (guint i = 0; i < series->points->len; i++) {
            if (isfinite(g_array_index(series->points, PlotPoint, i).y))
                return true;
        }
    }
    return false;
}

void plot_marker(Plot *plot, double x, const char *text)
{
    PlotMarker *marker = ARENA_NEW(plot->arena, PlotMarker, 1);

    *marker = (PlotMarker){x, arena_copy(plot->arena, text)};
    g_ptr_array_add(plot->markers, marker);
}
