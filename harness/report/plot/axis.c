#include "harness/report/plot/axis.h"

#include <math.h>

#define DAY 86400.0
#define LAST_DATE 2.5e11 /* GLib's dates end with the year 9999 */
#define LARGEST 1e100    /* so that no difference or ratio overflows */
#define PADDING 0.05

static void add_tick(Arena *arena, FittedAxis *fitted, double value, const char *text)
{
    Tick *tick = ARENA_NEW(arena, Tick, 1);

    *tick = (Tick){value, text};
    g_ptr_array_add(fitted->ticks, tick);
}

static void include(FittedAxis *fitted, double value)
{
    if (!(fabs(value) < LARGEST) || (fitted->scale == SCALE_LOG && value < 1 / LARGEST))
        return;
    fitted->first = fmin(fitted->first, value);
    fitted->last = fmax(fitted->last, value);
}

static void include_bound(FittedAxis *fitted, const PlotAxis *axis, double value, double bound)
{
    double limit = axis->limit > 0 ? fmax(axis->limit, 2 * fabs(value)) : INFINITY;

    include(fitted, CLAMP(bound, -limit, limit));
}

static int by_value(const void *a, const void *b)
{
    double first = (*(Tick *const *)a)->value, second = (*(Tick *const *)b)->value;

    return (first > second) - (first < second);
}

static void include_plot(Arena *arena, FittedAxis *fitted, const Plot *plot, const PlotAxis *axis)
{
    bool upright = axis == &plot->y;

    EACH (PlotSeries, series, plot->series) {
        for (guint i = 0; i < series->points->len; i++) {
            const PlotPoint *point = &g_array_index(series->points, PlotPoint, i);
            double value = upright ? point->y : point->x;

            include(fitted, value);
            include_bound(fitted, axis, value, upright ? point->low : NAN);
            include_bound(fitted, axis, value, upright ? point->high : NAN);
            if (axis->scale == SCALE_LOG && value > 0)
                add_tick(arena, fitted, value, arena_printf(arena, "%g", value));
        }
    }
    g_ptr_array_sort(fitted->ticks, by_value);
    EACH (PlotMarker, marker, plot->markers)
        include(fitted, upright ? NAN : marker->x);
    if (axis->from_zero || axis->scale == SCALE_CHANGE || axis->scale == SCALE_RATIO)
        include(fitted, 0);
    if (axis->least != axis->most) {
        include(fitted, axis->least);
        include(fitted, axis->most);
    }
    if (upright && plot->margin > 0) {
        include(fitted, -plot->margin);
        include(fitted, plot->margin);
    }
}

/* The least of 1, 2 or 5 times a power of ten that is at least this. */
static double round_step(double least)
{
    double power = pow(10, floor(log10(least))), digits = least / power;

    return power * (digits <= 1 ? 1 : digits <= 2 ? 2 : digits <= 5 ? 5 : 10);
}

static int decimals(double step)
{
    return (int)CLAMP(-floor(log10(step) + 1e-9), 0, 12);
}

static const char *date_text(Arena *arena, double value, double step)
{
    g_autoptr(GDateTime) date = g_date_time_new_from_unix_utc((gint64)CLAMP(value, 0, LAST_DATE));

    return arena_take(arena, g_date_time_format(date, step < DAY ? "%m-%d %H:%M" : "%Y-%m-%d"));
}

static const char *tick_text(Arena *arena, const FittedAxis *fitted, double value, double step)
{
    double size = fmax(fabs(fitted->first), fabs(fitted->last));

    if (fitted->scale == SCALE_DATE)
        return date_text(arena, value, step);
    if (size >= 1e12)
        return arena_printf(arena, "%.3g", value);
    if (fitted->scale == SCALE_RATIO)
        return arena_printf(arena, "%.*f", decimals(step), 1 + value);
    if (value == 0)
        return "0";
    if (fitted->scale == SCALE_CHANGE)
        return arena_printf(arena, "%+.*f%%", decimals(100 * step), 100 * value);
    if (step >= 1e6)
        return arena_printf(arena, "%.0fM", value / 1e6);
    if (step >= 1e3 && size >= 1e4)
        return arena_printf(arena, "%.0fk", value / 1e3);
    return arena_printf(arena, "%.*f", decimals(step), value);
}

static void add_even_ticks(Arena *arena, FittedAxis *fitted, int count)
{
    double least = (fitted->last - fitted->first) / count, step = round_step(least);

    if (fitted->scale == SCALE_WHOLE)
        step = fmax(step, 1);
    if (fitted->scale == SCALE_DATE) {
        double unit = least > DAY / 2 ? DAY : least > 1800 ? 3600 : 60;

        step = unit * fmax(round_step(least / unit), 1);
    }
    for (int i = 0; i <= count; i++) {
        double value = (ceil(fitted->first / step) + i) * step;

        if (value <= fitted->last)
            add_tick(arena, fitted, value, tick_text(arena, fitted, value, step));
    }
}

static void pad(FittedAxis *fitted, const PlotAxis *axis)
{
    double span = fitted->last - fitted->first, room = span * PADDING;

    if (span <= 1e-9 * fmax(fabs(fitted->last), 1e-9))
        room = axis->scale == SCALE_DATE ? fmax(DAY, 1e-6 * fabs(fitted->last))
               : fitted->last == 0       ? 1
                                         : fabs(fitted->last) * PADDING;
    fitted->first -= axis->from_zero && fitted->first == 0 ? 0 : room;
    fitted->last += room;
}

FittedAxis axis_fit(Arena *arena, const Plot *plot, const PlotAxis *axis, int ticks)
{
    FittedAxis fitted = {axis->scale, INFINITY, -INFINITY, .ticks = arena_list(arena)};

    include_plot(arena, &fitted, plot, axis);
    if (fitted.first > fitted.last)
        fitted.first = fitted.last = axis->scale == SCALE_LOG;
    if (axis->scale == SCALE_NAMES) {
        fitted.first = -0.5;
        fitted.last = MAX(list_length(axis->names), 1) - 0.5;
        for (int i = 0; i < list_length(axis->names); i++)
            add_tick(arena, &fitted, i, list_at(axis->names, i));
    } else if (axis->scale == SCALE_LOG) {
        double room = fmax(pow(fitted.last / fitted.first, 2 * PADDING), 1.1);

        fitted.first /= room;
        fitted.last *= room;
    } else {
        pad(&fitted, axis);
        add_even_ticks(arena, &fitted, MAX(ticks, 3));
    }
    return fitted;
}

double axis_pixel(const FittedAxis *fitted, double value)
{
    double inside = fmin(fmax(value, fitted->first), fitted->last);
    double share = fitted->scale == SCALE_LOG ? log(inside / fitted->first) / log(fitted->last / fitted->first)
                                              : (inside - fitted->first) / (fitted->last - fitted->first);

    return fitted->start + share * (fitted->end - fitted->start);
}
