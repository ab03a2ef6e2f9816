/* The change, the throughput and the latency over client counts. figures_rows.c has the change in many workloads. */
#include "harness/report/section/figures.h"

#include <math.h>

#include "harness/base/text.h"
#include "harness/report/section/sections.h"

static const char *title(const Figures *figures, const char *subject, const GPtrArray *cells)
{
    const char *place = analysis_place(figures->analysis, list_at(cells, 0), false);

    return arena_printf(figures->report->arena, "%s%s%s", subject, *place ? ": " : "", place);
}

/* Other tools' files may not say how many clients there were. */
static PlotAxis clients_axis(Arena *arena, const GPtrArray *cells)
{
    PlotAxis axis = {"clients", SCALE_LOG, .names = arena_list(arena)};

    EACH (Cell, cell, cells) {
        g_ptr_array_add(axis.names, cell->clients > 0 ? arena_printf(arena, "%d", cell->clients) : "unknown");
        axis.scale = cell->clients > 0 ? axis.scale : SCALE_NAMES;
    }
    return axis;
}

static double position(const Plot *plot, const GPtrArray *cells, int i)
{
    return plot->x.scale == SCALE_NAMES ? i : ((Cell *)list_at(cells, i))->clients;
}

static void add_changes(const Figures *figures, const Plot *plot, PlotSeries *series, const GPtrArray *cells,
                        const Variant *variant)
{
    for (int i = 0; i < list_length(cells); i++) {
        EACH (Comparison, row, figures->analysis->comparisons) {
            if (row->variant != variant || row->cell != list_at(cells, i) || isnan(row->interval.change))
                continue;
            figures_add_change(figures, series, position(plot, cells, i), row);
        }
    }
}

static void add_change_plot(const Figures *figures, const GPtrArray *cells)
{
    const Analysis *analysis = figures->analysis;
    Arena *arena = figures->report->arena;
    const Variant *baseline = list_at(analysis->experiment->variants, 0);
    bool reference = analysis->experiment->matrix->reference;
    Plot *plot = figures_change_plot(
        figures, title(figures, reference ? "Change" : arena_printf(arena, "Change from %s", baseline->name), cells),
        analysis->metric);

    plot->x = clients_axis(arena, cells);
    EACH (Variant, variant, figures->variants) {
        if (!variant_is_compared(variant))
            continue;
        const Variant *other = experiment_baseline(analysis->experiment, variant);
        PlotSeries *series =
            plot_series(plot, SERIES_INTERVALS,
                        reference ? arena_printf(arena, "%s against %s", variant->name, other->name) : variant->name);

        series->style = variant->index;
        add_changes(figures, plot, series, cells, variant);
    }
    if (plot_has_points(plot))
        document_plot(figures->document, figures_name(figures, "change", list_at(cells, 0), false), plot);
}

static void add_mean(Plot *plot, PlotSeries *series, double x, const GPtrArray *trials, Metric metric)
{
    g_autofree double *logs = g_new(double, trials->len + 1);
    size_t n = 0;

    EACH (Trial, trial, trials) {
        logs[n] = trial_log_metric(trial, &metric);
        n += isfinite(logs[n]) != 0;
    }
    StatsInterval mean = stats_interval(stats_mean(logs, n), CONFIDENCE);
    PlotPoint *point = plot_point(series, x, 1 + mean.change);

    point->low = 1 + mean.low;
    point->high = 1 + mean.high;
    point->tip = arena_printf(plot->arena, "%s: %s (%s .. %s), %zu trial%s", series->name, words_value(point->y).text,
                              words_value(point->low).text, words_value(point->high).text, n, plural((gint64)n));
}

static void add_curves(const Figures *figures, const GPtrArray *cells, Metric metric)
{
    static const char *const subjects[N_METRICS] = {[METRIC_TPS] = "Throughput", [METRIC_LATENCY] = "Latency"};
    Arena *arena = figures->report->arena;
    Plot *plot =
        plot_new(arena, "%s", title(figures, subjects[metric] ? subjects[metric] : metric_names[metric], cells));

    plot->x = clients_axis(arena, cells);
    plot->y = (PlotAxis){metric_info[metric].title, .from_zero = true, .limit = G_MINDOUBLE};
    plot->note = arena_printf(arena,
                              "Geometric means%s, each with a 95%% interval of its own. These may overlap although the "
                              "change is clear.",
                              figures->report->tuning ? " of fresh trials" : "");
    EACH (Variant, variant, figures->variants) {
        PlotSeries *series = plot_series(plot, cells->len > 1 ? SERIES_LINE : SERIES_INTERVALS, variant->name);

        for (int i = 0; i < list_length(cells); i++)
            add_mean(plot, series, position(plot, cells, i), figures_trials(figures, list_at(cells, i), variant),
                     metric);
    }
    if (plot_has_points(plot))
        document_plot(figures->document, figures_name(figures, metric_names[metric], list_at(cells, 0), false), plot);
}

static int by_clients(const void *a, const void *b)
{
    int first = (*(Cell *const *)a)->clients, second = (*(Cell *const *)b)->clients;

    return (first > second) - (first < second);
}

void section_client_plots(Document *document, const Report *report, const Analysis *analysis)
{
    Figures figures = figures_start(document, report, analysis);
    g_autoptr(GHashTable) done = g_hash_table_new(NULL, NULL);
    bool combined = figures_add_rows(&figures);

    EACH (Cell, first, analysis->cells) {
        if (g_hash_table_contains(done, first))
            continue;
        g_autoptr(GPtrArray) cells = g_ptr_array_new();

        EACH (Cell, cell, analysis->cells) {
            if (cells_share_table(first, cell) && g_hash_table_add(done, cell))
                g_ptr_array_add(cells, cell);
        }
        g_ptr_array_sort(cells, by_clients);
        if (!combined)
            add_change_plot(&figures, cells);
        if (combined && cells->len == 1)
            continue;
        add_curves(&figures, cells, METRIC_TPS);
        add_curves(&figures, cells, METRIC_LATENCY);
        if (analysis->metric != METRIC_TPS && analysis->metric != METRIC_LATENCY)
            add_curves(&figures, cells, analysis->metric);
    }
}
