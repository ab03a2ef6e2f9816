#include "harness/report/plot/ruler.h"

#include <math.h>

#define DAY 86400.0
#define LAST_DATE 2.5e11 /* GLib's dates end with the year 9999 */
#define LARGEST 1e100    /* so that no difference or ratio overflows */
#define PADDING 0.05

static void add_tick(Arena *arena, Ruler *ruler, double value, const char *text)
{
    Tick *tick = ARENA_NEW(arena, Tick, 1);

    *tick = (Tick){value, text};
    g_ptr_array_add(ruler->ticks, tick);
}

static void include(Ruler *ruler, double value)
{
    if (!(fabs(value) < LARGEST) || (ruler->scale == SCALE_LOG && value < 1 / LARGEST))
        return;
    ruler->first = fmin(ruler->first, value);
    ruler->last = fmax(ruler->last, value);
}

static void include_bound(Ruler *ruler, const PlotAxis *axis, double value, double bound)
{
    double limit = axis->limit > 0 ? fmax(axis->limit, 2 * fabs(value)) : INFINITY;

    include(ruler, CLAMP(bound, -limit, limit));
}

static int by_value(const void *a, const void *b)
{
    double first = (*(Tick *const *)a)->value, second = (*(Tick *const *)b)->value;

    return (first > second) - (first < second);
}

static void include_plot(Arena *arena, Ruler *ruler, const Plot *plot, const PlotAxis *axis)
{
    bool upright = axis == &plot->y;

    EACH (PlotSeries, series, plot->series) {
        for (guint i = 0; i < series->points->len; i++) {
            const PlotPoint *point = &g_array_index(series->points, PlotPoint, i);
            double value = upright ? point->y : point->x;

            include(ruler, value);
            include_bound(ruler, axis, value, upright ? point->low : NAN);
            include_bound(ruler, axis, value, upright ? point->high : NAN);
            if (axis->scale == SCALE_LOG && value > 0)
                add_tick(arena, ruler, value, arena_printf(arena, "%g", value));
        }
    }
    g_ptr_array_sort(ruler->ticks, by_value);
    EACH (PlotMarker, marker, plot->markers)
        include(ruler, upright ? NAN : marker->x);
    if (axis->from_zero || axis->scale == SCALE_CHANGE || axis->scale == SCALE_RATIO)
        include(ruler, 0);
    if (axis->least != axis->most) {
        include(ruler, axis->least);
        include(ruler, axis->most);
    }
    if (upright && plot->margin > 0) {
        include(ruler, -plot->margin);
        include(ruler, plot->margin);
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

static const char *tick_text(Arena *arena, const Ruler *ruler, double value, double step)
{
    double size = fmax(fabs(ruler->first), fabs(ruler->last));

    if (ruler->scale == SCALE_DATE)
        return date_text(arena, value, step);
    if (size >= 1e12)
        return arena_printf(arena, "%.3g", value);
    if (ruler->scale == SCALE_RATIO)
        return arena_printf(arena, "%.*f", decimals(step), 1 + value);
    if (value == 0)
        return "0";
    if (ruler->scale == SCALE_CHANGE)
        return arena_printf(arena, "%+.*f%%", decimals(100 * step), 100 * value);
    if (step >= 1e6)
        return arena_printf(arena, "%.0fM", value / 1e6);
    if (step >= 1e3 && size >= 1e4)
        return arena_printf(arena, "%.0fk", value / 1e3);
    return arena_printf(arena, "%.*f", decimals(step), value);
}

static void add_even_ticks(Arena *arena, Ruler *ruler, int count)
{
    double least = (ruler->last - ruler->first) / count, step = round_step(least);

    if (ruler->scale == SCALE_WHOLE)
        step = fmax(step, 1);
    if (ruler->scale == SCALE_DATE) {
        double unit = least > DAY / 2 ? DAY : least > 1800 ? 3600 : 60;

        step = unit * fmax(round_step(least / unit), 1);
    }
    for (int i = 0; i <= count; i++) {
        double value = (ceil(ruler->first / step) + i) * step;

        if (value <= ruler->last)
            add_tick(arena, ruler, value, tick_text(arena, ruler, value, step));
    }
}

static void pad(Ruler *ruler, const PlotAxis *axis)
{
    double span = ruler->last - ruler->first, room = span * PADDING;

    if (span <= 1e-9 * fmax(fabs(ruler->last), 1e-9))
        room = axis->scale == SCALE_DATE ? fmax(DAY, 1e-6 * fabs(ruler->last))
               : ruler->last == 0        ? 1
                                         : fabs(ruler->last) * PADDING;
    ruler->first -= axis->from_zero && ruler->first == 0 ? 0 : room;
    ruler->last += room;
}

Ruler ruler_new(Arena *arena, const Plot *plot, const PlotAxis *axis, int ticks)
{
    Ruler ruler = {axis->scale, INFINITY, -INFINITY, .ticks = arena_list(arena)};

    include_plot(arena, &ruler, plot, axis);
    if (ruler.first > ruler.last)
        ruler.first = ruler.last = axis->scale == SCALE_LOG;
    if (axis->scale == SCALE_NAMES) {
        ruler.first = -0.5;
        ruler.last = MAX(list_length(axis->names), 1) - 0.5;
        for (int i = 0; i < list_length(axis->names); i++)
            add_tick(arena, &ruler, i, list_at(axis->names, i));
    } else if (axis->scale == SCALE_LOG) {
        double room = fmax(pow(ruler.last / ruler.first, 2 * PADDING), 1.1);

        ruler.first /= room;
        ruler.last *= room;
    } else {
        pad(&ruler, axis);
        add_even_ticks(arena, &ruler, MAX(ticks, 3));
    }
    return ruler;
}

double ruler_pixel(const Ruler *ruler, double value)
{
    double inside = fmin(fmax(value, ruler->first), ruler->last);
    double share = ruler->scale == SCALE_LOG ? log(inside / ruler->first) / log(ruler->last / ruler->first)
                                             : (inside - ruler->first) / (ruler->last - ruler->first);

    return ruler->start + share * (ruler->end - ruler->start);
}
