/* One plot for a table of many workloads: the change over client counts, over varied values, or row by row. */
#include "harness/report/section/figures.h"

#include <math.h>
#include <string.h>

#include "harness/report/section/sections.h"

/* More series than this have no colours of their own. */
#define MOST_SERIES 6

static const Pair *last_value(const Experiment *experiment, const Comparison *row)
{
    const GPtrArray *own_values = experiment_workload(experiment, row->cell)->own_values;

    return list_last(own_values);
}

/* "clients", the name that all rows vary last, or NULL if each row stands for itself. */
static const char *choose_axis(const Experiment *experiment, const GPtrArray *rows)
{
    const Comparison *first = list_at(rows, 0);
    const Pair *varied = last_value(experiment, first);
    bool shared = varied, clients = false;

    EACH (Comparison, row, rows) {
        clients |= row->cell->clients != first->cell->clients;
        shared = shared && last_value(experiment, row) && strcmp(last_value(experiment, row)->name, varied->name) == 0;
    }
    return clients ? "clients" : shared ? varied->name : NULL;
}

/* Gives a row's place on the axis, and the name of its series. */
static const char *place_row(const Analysis *analysis, const Comparison *row, const char *axis, const char **series)
{
    Arena *arena = analysis->arena;
    const Pair *varied = axis && strcmp(axis, "clients") != 0 ? last_value(analysis->experiment, row) : NULL;
    const char *name = row->cell->workload;
    int kept =
        !axis ? 0 : (int)(strlen(name) - (varied ? strlen(varied->name) + strlen(varied->value) + strlen(" =") : 0));
    bool named = !axis || analysis->overviews->len > 1;

    *series = arena_printf(arena, "%s%s%.*s", named ? row->variant->name : "", named && kept ? ", " : "", kept, name);
    if (varied)
        return varied->value;
    return axis                              ? arena_printf(arena, "%d", row->cell->clients)
           : *words_row(analysis, row->cell) ? words_row(analysis, row->cell)
                                             : name;
}

static guint place_in(GPtrArray *names, const char *name)
{
    guint place = 0;

    list_add_once(names, name);
    g_ptr_array_find_with_equal_func(names, name, g_str_equal, &place);
    return place;
}

static Plot *draw(const Figures *figures, const GPtrArray *rows, const char *axis)
{
    const Analysis *analysis = figures->analysis;
    const Comparison *first = list_at(rows, 0);
    Arena *arena = figures->report->arena;
    const char *host =
        analysis->experiment->matrix->hosts->len > 1 ? arena_printf(arena, " on %s", first->cell->host) : "";
    Plot *plot = figures_change_plot(figures, arena_printf(arena, "Change from %s%s", first->baseline->name, host),
                                     first->metric);
    GPtrArray *names = arena_list(arena);

    plot->x = (PlotAxis){axis, SCALE_NAMES, .names = arena_list(arena)};
    EACH (Comparison, row, rows) {
        const char *name, *x = place_row(analysis, row, axis, &name);
        guint series = place_in(names, name), place = place_in(plot->x.names, x);

        if (series == plot->series->len)
            plot_series(plot, SERIES_INTERVALS, name)->style = (int)series + 1;
        if (!isnan(row->interval.change))
            figures_add_change(figures, list_at(plot->series, (int)series), place, row);
    }
    plot->wide = plot->x.names->len > MOST_SERIES;
    return axis && names->len > MOST_SERIES ? draw(figures, rows, NULL) : plot;
}

bool figures_add_rows(const Figures *figures)
{
    const Analysis *analysis = figures->analysis;
    const Experiment *experiment = analysis->experiment;
    const GPtrArray *workloads = experiment->matrix->workloads;
    Arena *arena = figures->report->arena;

    if (experiment_is_external(experiment) || figures->report->tuning ||
        (workloads->len == 1 && ((Workload *)list_at(workloads, 0))->kind->has_clients))
        return false;
    EACH (Host, host, experiment->matrix->hosts) {
        for (Metric metric = 0; metric < N_METRICS; metric++) {
            GPtrArray *rows = arena_list(arena);

            EACH (Comparison, row, analysis->comparisons) {
                if (row->metric == metric && strcmp(row->cell->host, host->name) == 0)
                    g_ptr_array_add(rows, row);
            }
            Plot *plot = rows->len ? draw(figures, rows, choose_axis(experiment, rows)) : NULL;

            if (plot && plot_has_points(plot))
                document_plot(figures->document,
                              arena_printf(arena, "%s_%s_%s", figures_name(figures, "change", NULL, false), host->name,
                                           metric_names[metric]),
                              plot);
        }
    }
    return true;
}
