#include "harness/report/section/figures.h"

#include <string.h>

#include "harness/base/files.h"
#include "harness/model/change.h"

#define FILE_WIDTH 640
#define WIDE_FILE_WIDTH 1100
#define LONGEST_NAME 200
#define WIDEST_CHANGE 1.0 /* two blocks can give an interval that would flatten all the others */

Figures figures_start(Document *document, const Report *report, const Analysis *analysis)
{
    Figures figures = {
        .document = document, .report = report, .analysis = analysis, .variants = arena_list(report->arena)};

    EACH (Variant, variant, analysis->experiment->variants) {
        bool shown = !report->tuning;

        if (!shown) {
            EACH (Cell, cell, analysis->cells)
                shown = shown || figures_trials(&figures, cell, variant)->len;
        }
        if (shown)
            g_ptr_array_add(figures.variants, variant);
    }
    return figures;
}

GPtrArray *figures_trials(const Figures *figures, const Cell *cell, const Variant *variant)
{
    const Analysis *analysis = figures->analysis;
    GPtrArray *trials = arena_list(figures->report->arena);

    EACH (Trial, trial, trial_index_get(analysis->index, cell, variant)) {
        const Block *block = list_at(analysis->experiment->blocks, trial->block);

        if (figures->report->tuning ? block->purpose == BLOCK_CONFIRM : trial_index_is_judged(analysis->index, block))
            g_ptr_array_add(trials, trial);
    }
    return trials;
}

const char *figures_name(const Figures *figures, const char *kind, const Cell *cell, bool clients)
{
    Arena *arena = figures->report->arena;
    const char *name = kind;

    if (list_length(figures->report->analyses) > 1)
        name = arena_printf(arena, "%s_%s", name, figures->analysis->experiment->id);
    if (cell)
        name = arena_printf(arena, "%s_%s_%s", name, cell->host, cell->workload);
    return cell && clients ? arena_printf(arena, "%s_%d", name, cell->clients) : name;
}

PlotAxis figures_change_axis(const Report *report, const char *title)
{
    return (PlotAxis){title, report->ratio ? SCALE_RATIO : SCALE_CHANGE, .limit = WIDEST_CHANGE};
}

Plot *figures_change_plot(const Figures *figures, const char *title, Metric metric)
{
    Arena *arena = figures->report->arena;
    Plot *plot = plot_new(arena, "%s", title);

    plot->y = figures_change_axis(figures->report,
                                  arena_printf(arena, "%s; %s", metric_info[metric].title, figures_direction(metric)));
    plot->margin = figures->analysis->experiment->matrix->margin;
    plot->note =
        arena_printf(arena, "The table's 95%% intervals. Shaded: within %g%%. Hollow: unclear.", 100 * plot->margin);
    return plot;
}

void figures_add_change(const Figures *figures, PlotSeries *series, double x, const Comparison *row)
{
    PlotPoint *point = plot_point(series, x, row->interval.change);

    point->low = row->interval.low;
    point->high = row->interval.high;
    point->hollow = row->verdict == STATS_UNCLEAR;
    point->tip =
        arena_printf(figures->report->arena, "%s: %s, %s", series->name,
                     figures_interval(figures->report, row->interval), verdict_word(row->metric, row->verdict));
}

const char *figures_interval(const Report *report, StatsInterval interval)
{
    return change_with_bounds(report->arena, interval, report->ratio);
}

const char *figures_direction(Metric metric)
{
    return metric_info[metric].lower_is_better ? "lower is better" : "higher is better";
}

/* Two names can become one when they are made safe, or on a file system that ignores case. */
static const char *file_name(Arena *arena, GHashTable *taken, const char *name)
{
    const char *stem = g_strcanon(arena_take(arena, g_strndup(name, LONGEST_NAME)),
                                  G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "._+-=", '_');

    name = stem;
    for (int copy = 2; !g_hash_table_add(taken, arena_take(arena, g_ascii_strdown(name, -1))); copy++)
        name = arena_printf(arena, "%s_%d", stem, copy);
    return name;
}

bool figures_write(const Report *report, const char *folder, int *count, GError **error)
{
    g_autoptr(GHashTable) taken = g_hash_table_new(g_str_hash, g_str_equal);
    Report illustrated = *report;

    illustrated.figures = true;
    const Document *document = report_document(&illustrated);

    EACH (Part, part, document->parts) {
        if (part->kind != PART_FIGURE)
            continue;
        g_autofree char *path = g_strdup_printf("%s/%s.svg", folder, file_name(report->arena, taken, part->label));
        g_autofree char *svg =
            part->figure.draw(part->figure.subject, part->figure.wide ? WIDE_FILE_WIDTH : FILE_WIDTH, true);

        if (!files_write(path, svg, strlen(svg), 0666, error))
            return false;
        ++*count;
    }
    return true;
}
