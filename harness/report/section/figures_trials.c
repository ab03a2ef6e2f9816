/* Plots of single trials, of their seconds, of wait events and of profiles. */
#include "harness/report/section/figures.h"

#include <math.h>
#include <string.h>

#include "harness/base/text.h"
#include "harness/report/plot/flame.h"
#include "harness/report/section/sections.h"

#define EVENTS_SHOWN 8

/* For each cell, the geometric mean that dots are measured from: the baseline's, or in a search all trials'. */
static const double *cell_levels(const Figures *figures)
{
    const Analysis *analysis = figures->analysis;
    double *levels = ARENA_NEW(analysis->arena, double, analysis->experiment->cells->len);

    EACH (Cell, cell, analysis->cells) {
        Metric metric = analysis_metric(analysis, cell);
        double sum = 0, count = 0;

        EACH (Variant, variant, analysis->experiment->variants) {
            if (variant->index > 0 && !figures->report->tuning)
                break;
            EACH (Trial, trial, trial_index_get(analysis->index, cell, variant)) {
                double value = trial_log_metric(trial, &metric);

                sum += isnan(value) ? 0 : value;
                count += !isnan(value);
            }
        }
        levels[cell->index] = exp(sum / count);
    }
    return levels;
}

/* Adds a trial's dot, and returns whether the dot is hollow. */
static bool add_dot(const Figures *figures, Plot *plot, int number, const Trial *trial, double level)
{
    const Analysis *analysis = figures->analysis;
    const Experiment *experiment = analysis->experiment;
    const Variant *variant = list_at(experiment->variants, trial->variant);
    const Block *block = list_at(experiment->blocks, trial->block);
    double value = trial->values[analysis_metric(analysis, experiment_cell_of(experiment, trial))];
    guint style = figures->variants->len;

    g_ptr_array_find(figures->variants, variant, &style);
    PlotPoint *dot = plot_point(list_at(plot->series, (int)style), number, value / level - 1);

    dot->hollow = !trial_is_current(experiment, trial) || block_only_explains(block) ||
                  (!figures->report->tuning && !trial_index_is_judged(analysis->index, block));
    dot->tip = arena_printf(plot->arena, "%s in %s, block %d: %s", variant->name,
                            analysis_place(analysis, experiment_cell_of(experiment, trial), true), block->number,
                            words_value(value).text);
    return dot->hollow;
}

static void add_order_plot(const Figures *figures, const char *host, const double *levels)
{
    const Analysis *analysis = figures->analysis;
    const Experiment *experiment = analysis->experiment;
    Arena *arena = figures->report->arena;
    bool read = experiment_is_external(experiment);
    GPtrArray *metrics = arena_list(arena);
    Plot *plot = read && strcmp(host, "local") == 0 ? plot_new(arena, "Every trial")
                                                    : plot_new(arena, "Every trial on %s", host);
    int number = 0, missing = 0, hollow = 0;

    EACH (Cell, cell, analysis->cells)
        list_add_once(metrics, metric_names[analysis_metric(analysis, cell)]);
    plot->wide = true;
    plot->x = (PlotAxis){read ? "trial, in the order read" : "trial, in run order", .scale = SCALE_WHOLE};
    plot->y = figures_change_axis(
        figures->report,
        arena_printf(arena, "%s against the mean of %s in the same row", arena_take(arena, text_join(metrics, " or ")),
                     figures->report->tuning ? "all trials" : ((Variant *)list_at(experiment->variants, 0))->name));
    EACH (Variant, variant, figures->variants)
        plot_series(plot, SERIES_DOTS, variant->name);
    if (figures->variants->len < experiment->variants->len)
        plot_series(plot, SERIES_DOTS, "other points");
    EACH (Trial, trial, experiment->trials) {
        const Cell *cell = experiment_cell_of(experiment, trial);

        if (strcmp(cell->host, host) != 0 || trial_is_unasked(experiment, trial))
            continue;
        number++;
        if (trial_is_ok(trial) && isfinite(trial->values[analysis_metric(analysis, cell)] / levels[cell->index]))
            hollow += add_dot(figures, plot, number, trial, levels[cell->index]);
        else
            missing++;
    }
    plot->note =
        arena_printf(arena, "%s%s",
                     hollow ? "Hollow: in no table, since it was profiled, was measured again or awaits a look. " : "",
                     missing ? arena_printf(arena, "No dot: %d of %d trials, which failed or have nothing to go by.",
                                            missing, number)
                             : "");
    if (plot_has_points(plot))
        document_plot(figures->document,
                      arena_printf(arena, "%s_%s", figures_name(figures, "trials", NULL, false), host), plot);
}

static void add_order_plots(const Figures *figures)
{
    g_autoptr(GHashTable) hosts = g_hash_table_new(g_str_hash, g_str_equal);
    const double *levels = cell_levels(figures);

    EACH (Cell, cell, figures->analysis->cells) {
        if (g_hash_table_add(hosts, (void *)cell->host))
            add_order_plot(figures, cell->host, levels);
    }
}

static void add_seconds_plot(const Figures *figures, const Cell *cell)
{
    Plot *plot =
        plot_new(figures->report->arena, "Within each trial: %s", analysis_place(figures->analysis, cell, true));
    int longest = 0;

    plot->x = (PlotAxis){"seconds", SCALE_WHOLE, .from_zero = true};
    plot->y = (PlotAxis){"tps; a line for each trial", .from_zero = true};
    EACH (Variant, variant, figures->variants) {
        PlotSeries *series = plot_series(plot, SERIES_TRACE, variant->name);
        const GPtrArray *trials = figures_trials(figures, cell, variant);

        EACH (Trial, trial, trials) {
            const GPtrArray *seconds = g_hash_table_lookup(figures->report->progress, trial);

            EACH (ProgressPoint, point, seconds)
                plot_point(series, point->second, point->tps);
            plot_point(series, NAN, NAN);
            longest = MAX(longest, list_length(seconds));
        }
    }
    if (longest > 1)
        document_plot(figures->document, figures_name(figures, "seconds", cell, true), plot);
}

static int by_sessions(const void *a, const void *b)
{
    const WaitChange *first = *(WaitChange *const *)a, *second = *(WaitChange *const *)b;
    double excess = fmax(first->baseline_mean, first->variant_mean) - fmax(second->baseline_mean, second->variant_mean);

    return (excess < 0) - (excess > 0);
}

static void add_bar(const Plot *plot, PlotSeries *series, guint row, double sessions)
{
    plot_point(series, sessions, row)->tip = arena_printf(plot->arena, "%s: %.2f", series->name, sessions);
}

/* One plot for each comparison, since its figures are of the blocks that have both variants. */
static void add_waits_plot(const Figures *figures, const Comparison *comparison)
{
    Arena *arena = figures->report->arena;
    Plot *plot = plot_new(arena, "Wait events: %s", analysis_place(figures->analysis, comparison->cell, true));
    PlotSeries *before = plot_series(plot, SERIES_BARS, comparison->baseline->name);
    PlotSeries *after = plot_series(plot, SERIES_BARS, comparison->variant->name);
    GPtrArray *waits = arena_list(arena);

    EACH (WaitChange, wait, figures->analysis->waits) {
        if (wait->cell == comparison->cell && wait->variant == comparison->variant)
            g_ptr_array_add(waits, wait);
    }
    g_ptr_array_sort(waits, by_sessions);
    before->style = comparison->baseline->index;
    after->style = comparison->variant->index;
    plot->x = (PlotAxis){"mean sessions", .from_zero = true};
    plot->y = (PlotAxis){.scale = SCALE_NAMES, .names = arena_list(arena)};
    if (waits->len > EVENTS_SHOWN)
        plot->note = arena_printf(arena, "The largest %d of %u.", EVENTS_SHOWN, waits->len);
    for (guint row = 0; row < MIN(waits->len, EVENTS_SHOWN); row++) {
        const WaitChange *wait = waits->pdata[row];
        const char *change = wait->change.change > 0 ? " (grew)" : " (shrank)";

        g_ptr_array_add(plot->y.names, arena_printf(arena, "%s%s", wait->event, wait->clear ? change : ""));
        add_bar(plot, before, row, wait->baseline_mean);
        add_bar(plot, after, row, wait->variant_mean);
    }
    if (waits->len)
        document_plot(figures->document,
                      arena_printf(arena, "%s_%s", figures_name(figures, "waits", comparison->cell, true),
                                   comparison->variant->name),
                      plot);
}

/* A difference graph has the shape of the variant's own flame graph, so that one is not shown as well. */
static void add_flame(const Figures *figures, const Profile *profile)
{
    Arena *arena = figures->report->arena;
    const Variant *baseline = experiment_baseline(figures->analysis->experiment, profile->variant);
    const Profile *base =
        baseline == profile->variant ? NULL : profile_find(figures->analysis->profiles, profile->cell, baseline->index);
    Flame *flame = ARENA_NEW(arena, Flame, 1);

    *flame = (Flame){flame_title(figures->analysis, profile, base), profile, base};
    document_figure(
        figures->document,
        arena_printf(arena, "%s_%s", figures_name(figures, "flame", profile->cell, true), profile->variant->name),
        (Figure){flame_draw, flame, .wide = true});
}

/* Starts a heading, and removes the one before if nothing was added under it. */
static void next_heading(Document *document, const char *text)
{
    const Part *last = list_last(document->parts);

    if (last->kind == PART_HEADING)
        g_ptr_array_remove_index(document->parts, document->parts->len - 1);
    if (text)
        document_add(document, PART_HEADING, "%s", text);
}

void section_trial_plots(Document *document, const Report *report, const Analysis *analysis)
{
    Figures figures = figures_start(document, report, analysis);

    document_add(document, PART_HEADING, "Trials");
    add_order_plots(&figures);
    if (report->progress) {
        EACH (Cell, cell, analysis->cells)
            add_seconds_plot(&figures, cell);
    }
    next_heading(document, "Where sessions waited");
    EACH (Comparison, comparison, analysis->comparisons)
        add_waits_plot(&figures, comparison);
    next_heading(document, "Flame graphs");
    EACH (Cell, cell, analysis->cells) {
        if (!analysis->profiles->len)
            continue;
        EACH (Variant, variant, figures.variants) {
            const Profile *profile = profile_find(analysis->profiles, cell, variant->index);

            if (profile)
                add_flame(&figures, profile);
        }
    }
    next_heading(document, NULL);
}
