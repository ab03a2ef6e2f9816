/* A search on one host: each constant's own effect, and a heat map for each two. */
#include "harness/report/section/figures.h"

#include <math.h>

#include "harness/report/section/sections.h"

/*
 * A heat map's full colour stands for this many times the margin, or for the largest change if that is more. So noise
 * stays pale.
 */
#define FULL_COLOUR 3

static const char *on_host(const Report *report, int host)
{
    const GPtrArray *hosts = report->tuning->hosts;

    return hosts->len > 1 ? arena_printf(report->arena, " on %s", ((TunedHost *)list_at(hosts, host))->name) : "";
}

static PlotAxis values_axis(const Constant *constant)
{
    return (PlotAxis){constant->name, SCALE_NAMES, .names = constant->values.list};
}

/* All of a host's effects have one scale, so that a constant that does nothing looks flat. */
static void share_scale(const Tuning *tuning, int host, PlotAxis *axis)
{
    for (int i = 0; i < list_length(tuning->axes); i++) {
        for (int value = 0; value < tuning->result->grid.axes[i].values; value++) {
            StatsInterval change = tuning->result->hosts[host].effects[i].changes[value];
            double limit = fmax(axis->limit, 2 * fabs(change.change));

            axis->least = fmin(axis->least, fmin(change.change, change.low));
            axis->most = fmax(axis->most, fmax(change.change, MIN(limit, change.high)));
        }
    }
}

static void add_effect(Document *document, const Report *report, int host, int axis)
{
    const Tuning *tuning = report->tuning;
    const Constant *constant = list_at(tuning->axes, axis);
    const TunerEffect *effect = &tuning->result->hosts[host].effects[axis];
    Arena *arena = report->arena;
    Plot *plot = plot_new(arena, "The effect of %s%s", constant->name, on_host(report, host));
    PlotSeries *series = plot_series(plot, SERIES_INTERVALS, NULL);

    plot->x = values_axis(constant);
    plot->y = figures_change_axis(
        report, arena_printf(arena, "%s; %s", metric_info[tuning->metric].title, figures_direction(tuning->metric)));
    share_scale(tuning, host, &plot->y);
    plot->margin = tuning->margin;
    plot->note = arena_printf(arena, "Against the hollow dot, with 95%% intervals. Shaded: the margin of %g%%.",
                              100 * tuning->margin);
    for (int value = 0; value < list_length(constant->values.list); value++) {
        StatsInterval change = value == effect->base_value ? (StatsInterval){0, NAN, NAN} : effect->changes[value];
        PlotPoint *point = plot_point(series, value, change.change);

        point->low = change.low;
        point->high = change.high;
        point->hollow = value == effect->base_value;
        point->tip = arena_printf(arena, "%s=%s: %s", constant->name, (char *)list_at(constant->values.list, value),
                                  point->hollow ? "base" : figures_interval(report, change));
    }
    document_plot(
        document,
        arena_printf(arena, "effect_%s_%s", ((TunedHost *)list_at(tuning->hosts, host))->name, constant->name), plot);
}

static void add_heat_map(Document *document, const Report *report, int host, int down, int across)
{
    const Tuning *tuning = report->tuning;
    const TunerGrid *grid = &tuning->result->grid;
    const Constant *rows = list_at(tuning->axes, down), *columns = list_at(tuning->axes, across);
    int chosen = tuning->result->hosts[host].recommended;
    double full =
        (metric_info[tuning->metric].lower_is_better ? -FULL_COLOUR : FULL_COLOUR) * fmax(tuning->margin, 0.01);
    Arena *arena = report->arena;
    Plot *plot = plot_new(arena, "%s and %s%s", rows->name, columns->name, on_host(report, host));
    PlotSeries *series = plot_series(plot, SERIES_TILES, NULL);

    plot->y = values_axis(rows);
    plot->x = values_axis(columns);
    plot->note = arena_printf(arena,
                              "%s against the default. In brackets: the search's estimates, not confirmed. Blue is "
                              "better, and orange worse.%s",
                              metric_names[tuning->metric], chosen == TUNER_NO_POINT ? "" : " Framed: recommended.");
    for (int row = 0; row < grid->axes[down].values; row++) {
        for (int column = 0; column < grid->axes[across].values; column++) {
            double change;
            PlotPoint *tile = plot_point(series, column, row);

            tile->text = section_pair_entry(report, host, down, row, across, column, &change);
            tile->heat = log1p(change) / full;
            tile->tip = arena_printf(arena, "%s=%s %s=%s: %s", rows->name, (char *)list_at(plot->y.names, row),
                                     columns->name, (char *)list_at(plot->x.names, column), tile->text);
            tile->framed = chosen != TUNER_NO_POINT && tuner_value(grid, chosen, down) == row &&
                           tuner_value(grid, chosen, across) == column;
        }
    }
    document_plot(document,
                  arena_printf(arena, "heat_%s_%s_%s", ((TunedHost *)list_at(tuning->hosts, host))->name, rows->name,
                               columns->name),
                  plot);
}

void section_effect_plots(Document *document, const Report *report, int host)
{
    for (int axis = 0; axis < list_length(report->tuning->axes); axis++)
        add_effect(document, report, host, axis);
}

void section_heat_maps(Document *document, const Report *report, int host)
{
    for (int down = 0; down < list_length(report->tuning->axes); down++) {
        for (int across = down + 1; across < list_length(report->tuning->axes); across++)
            add_heat_map(document, report, host, down, across);
    }
}
