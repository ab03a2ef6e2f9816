/* A history night by night: as plots, and as rows for programs. */
#include "harness/report/history/pages.h"

#include <math.h>

#include "harness/base/text.h"
#include "harness/base/units.h"
#include "harness/model/change.h"
#include "harness/report/plot/plot.h"

/* With more dots than this, their intervals would hide the trend. */
#define MOST_INTERVALS 60
#define MOST_MARKERS 10

static void plot_nights(Plot *plot, const Series *series, int style, bool intervals)
{
    int clients = series->cell.clients;
    PlotSeries *dots = plot_series(plot, intervals ? SERIES_INTERVALS : SERIES_DOTS,
                                   arena_printf(plot->arena, "%d client%s", clients, plural(clients)));

    dots->style = style;
    for (guint i = 0; i < series->readings->len; i++) {
        const Reading *reading = &g_array_index(series->readings, Reading, i);
        PlotPoint *point = plot_point(dots, reading->night->at, expm1(reading->ratio.estimate.mean));
        StatsInterval interval =
            intervals ? stats_interval(reading->ratio.estimate, CONFIDENCE) : (StatsInterval){0, NAN, NAN};

        point->low = interval.low;
        point->high = interval.high;
        point->hollow = !intervals;
        point->tip = arena_printf(plot->arena, "%s, %.10s: %s", page_date(plot->arena, reading->night->at),
                                  reading->commit ? reading->commit : reading->night->id, format_change(point->y).text);
    }
}

static void plot_levels(Plot *plot, const Series *series, int style)
{
    PlotSeries *line = plot_series(plot, SERIES_TRACE, NULL);

    line->style = style;
    EACH (Level, level, series->levels) {
        plot_point(line, level->first->night->at, expm1(level->ratio.mean));
        plot_point(line, level->last->night->at, expm1(level->ratio.mean));
    }
}

/* What happened on a night, or NULL. */
static const char *events_of(const History *history, const GPtrArray *group, const Night *night)
{
    GPtrArray *texts = arena_list(history->arena);

    EACH (Change, change, history->changes) {
        int clients = change->series->cell.clients;

        if (change->at->night == night && change->before && g_ptr_array_find((GPtrArray *)group, change->series, NULL))
            g_ptr_array_add(texts,
                            arena_printf(history->arena, "%s at %d client%s",
                                         format_change(expm1(change->size.mean)).text, clients, plural(clients)));
    }
    EACH (Mark, mark, night->marks) {
        if (mark_concerns(mark, list_at(group, 0)))
            g_ptr_array_add(texts, (void *)mark->text);
    }
    return texts->len ? arena_take(history->arena, text_join(texts, "; ")) : NULL;
}

static void plot_events(Plot *plot, const History *history, const GPtrArray *group)
{
    int first = list_length(history->nights);

    for (int count = 0; first > 0 && count < MOST_MARKERS;)
        count += events_of(history, group, list_at(history->nights, --first)) != NULL;
    for (int i = first; i < list_length(history->nights); i++) {
        const Night *night = list_at(history->nights, i);
        const char *events = events_of(history, group, night);

        if (events)
            plot_marker(plot, night->at, events);
    }
}

void page_plot(Document *document, const History *history, const GPtrArray *group)
{
    const Series *first = list_at(group, 0);
    Plot *plot = plot_new(document->arena, "%s against %s: %s on %s", first->variant, first->baseline,
                          first->cell.workload, first->cell.host);
    guint dots = 0;

    plot->x = (PlotAxis){.scale = SCALE_DATE};
    plot->y = (PlotAxis){arena_printf(plot->arena, "change in %s", metric_names[first->metric]), .scale = SCALE_CHANGE};
    plot->margin = history->margin;
    plot->wide = true;
    plot->note = "A dot is a night, and a line is the mean between change points.";
    EACH (Series, series, group)
        dots += series->readings->len;
    for (int i = 0; i < list_length(group); i++)
        plot_nights(plot, list_at(group, i), i, dots <= MOST_INTERVALS);
    for (int i = 0; i < list_length(group); i++)
        plot_levels(plot, list_at(group, i), i);
    plot_events(plot, history, group);
    document_plot(document,
                  arena_printf(plot->arena, "%s-%s-%s", first->variant, first->cell.workload, first->cell.host), plot);
}

static const char *marks_text(Arena *arena, const Night *night, const Series *series)
{
    g_autoptr(GPtrArray) texts = g_ptr_array_new();

    EACH (Mark, mark, night->marks) {
        if (mark_concerns(mark, series))
            g_ptr_array_add(texts, (void *)mark->text);
    }
    return arena_take(arena, text_join(texts, "; "));
}

static void add_reading(Document *document, Part *table, const History *history, const Series *series,
                        const Level *level, const Reading *reading)
{
    g_autoptr(Arena) arena = arena_new();
    StatsInterval interval = stats_interval(reading->ratio.estimate, CONFIDENCE);
    const Change *change = NULL;

    if (reading == level->first) {
        EACH (Change, other, history->changes)
            change = other->at == reading ? other : change;
    }
    const Finding *finding = change ? change_finding(history, change) : NULL;

    DOCUMENT_ROW(document, table, format_time(reading->night->at).text, reading->night->id, or_empty(reading->commit),
                 series->variant, series->baseline, series->cell.host, series->cell.workload,
                 arena_printf(arena, "%d", series->cell.clients), metric_names[series->metric],
                 arena_printf(arena, "%.0f", reading->ratio.estimate.df + 1), change_number(interval.change).text,
                 change_number(interval.low).text, change_number(interval.high).text,
                 change_number(expm1(level->ratio.mean)).text,
                 change ? verdict_name(change->series->metric, change_is_worse(change) ? STATS_SLOWER : STATS_FASTER)
                        : "",
                 finding ? finding_names[finding->kind] : "", marks_text(arena, reading->night, series));
}

static void add_picks(Document *document, const History *history)
{
    Part *table = document_table(document, NULL, "lllllrrr");

    DOCUMENT_ROW(document, table, "night", "experiment", "commit", "host", "recommended", "change_pct", "low_pct",
                 "high_pct");
    EACH (Night, night, history->nights) {
        EACH (Pick, pick, night->picks)
            DOCUMENT_ROW(document, table, format_time(night->at).text, night->id, or_empty(night->commit), pick->host,
                         pick->point, change_number(pick->gain.change).text, change_number(pick->gain.low).text,
                         change_number(pick->gain.high).text);
    }
}

Document *page_history_rows(const History *history)
{
    Document *document = document_new(history->arena);
    const Night *last = history_last_night(history);

    if (last && (last->picks->len || !history->series->len)) {
        add_picks(document, history);
        return document;
    }
    Part *table = document_table(document, NULL, "lllllllrlrrrrrlll");

    DOCUMENT_ROW(document, table, "night", "experiment", "commit", "variant", "baseline", "host", "workload", "clients",
                 "metric", "n", "change_pct", "low_pct", "high_pct", "level_pct", "change_point", "finding", "marks");
    EACH (Series, series, history->series) {
        EACH (Level, level, series->levels) {
            for (const Reading *reading = level->first; reading <= level->last; reading++)
                add_reading(document, table, history, series, level, reading);
        }
    }
    return document;
}
