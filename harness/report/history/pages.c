#include "harness/report/history/pages.h"

#include <math.h>
#include <string.h>

#include "harness/analysis/analysis.h"
#include "harness/analysis/comparison.h"
#include "harness/base/text.h"
#include "harness/base/units.h"
#include "harness/history/watch.h"
#include "harness/model/change.h"

#define SHOWN_ON_OVERVIEW 3

const char *page_date(Arena *arena, double epoch)
{
    return arena_printf(arena, "%.10s", format_time(epoch).text);
}

static const char *direction(const Change *change)
{
    return verdict_word(change->series->metric, change_is_worse(change) ? STATS_SLOWER : STATS_FASTER);
}

static const char *file_name(Arena *arena, const char *text)
{
    return g_strcanon(arena_printf(arena, "%.40s", text), G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "-", '_');
}

const char *page_file(Arena *arena, const char *watch)
{
    g_autofree char *hash = g_compute_checksum_for_string(G_CHECKSUM_SHA256, watch, -1);

    return arena_printf(arena, "%s-%.8s.html", file_name(arena, watch), hash);
}

const char *page_experiment_file(Arena *arena, const char *id)
{
    return arena_printf(arena, "experiment-%s.html", file_name(arena, id));
}

static const char *short_commit(Arena *arena, const char *commit)
{
    return commit ? arena_printf(arena, "%.10s", commit) : "-";
}

static void add_summary(Document *document, const History *history)
{
    const Night *last = history_last_night(history);
    int nights = list_length(history->nights), changes = list_length(history->changes);
    int regressions = findings_count_regressions(history->findings),
        failures = findings_count_failures(history->findings);

    if (!last) {
        document_add(document, PART_PARAGRAPH,
                     list_length(history->findings) ? "%s has no night with figures." : "%s has not been measured yet.",
                     history->watch);
        return;
    }
    document_add(
        document, PART_PARAGRAPH,
        "%s: %d night%s from %s to %s, with %d change point%s, %d confirmed regression%s and %d standing failure%s.",
        history->watch, nights, plural(nights), page_date(document->arena, ((Night *)list_at(history->nights, 0))->at),
        page_date(document->arena, last->at), changes, plural(changes), regressions, plural(regressions), failures,
        plural(failures));
}

static void add_last_night(Document *document, const History *history, PageOptions options)
{
    const Night *last = history_last_night(history);

    if (!last)
        return;
    Part *part = document_add(document, PART_PARAGRAPH, "The last night is experiment %s (%s)%s%.12s.", last->id,
                              state_names[last->state], last->commit ? ", on commit " : "", or_empty(last->commit));

    if (options.links)
        part->link = page_experiment_file(document->arena, last->id);
}

/* The newest first. */
static void add_findings(Document *document, const History *history, PageOptions options, bool in_full)
{
    Arena *arena = document->arena;

    for (int i = list_length(history->findings) - 1, regressions = 0; i >= 0; i--) {
        const Finding *finding = list_at(history->findings, i);
        bool regression = finding->kind == FINDING_REGRESSION;

        if (!finding_stands(finding) && (!regression || (!in_full && ++regressions > SHOWN_ON_OVERVIEW)))
            continue;
        Part *part = document_add(document, PART_ITEM, "%s %s: %s.%s%s", regression ? "Regression on" : "Failing since",
                                  page_date(arena, finding->raised_at), finding->summary,
                                  regression && in_full ? " " : "", regression && in_full ? finding->detail : "");

        if (options.links && finding->experiment && !in_full)
            part->link = page_experiment_file(arena, finding->experiment);
        if (in_full && !regression && *finding->detail)
            document_add(document, PART_QUOTE, "%s", finding->detail);
    }
}

static const char *verdict_on(const History *history, const Change *change)
{
    const Finding *finding = change_finding(history, change);

    if (!finding)
        return "";
    if (finding->kind != FINDING_REGRESSION)
        return arena_printf(history->arena, " Not confirmed. %s.", finding->detail);
    if (strcmp(finding->place, history_place(history->arena, &change->series->cell)) == 0)
        return arena_printf(history->arena, " Confirmed by experiment %s.", finding->experiment);
    return arena_printf(history->arena, " Confirmed in another cell by experiment %s.", finding->experiment);
}

static void add_change(Document *document, const History *history, const Change *change)
{
    Arena *arena = document->arena;
    const Series *series = change->series;
    const GPtrArray *marks = change_marks(history, change);
    g_autoptr(GString) cause = g_string_new(NULL);

    if (change->before && g_strcmp0(change->before->commit, change->after->commit) != 0)
        g_string_append_printf(cause, " Commits %.10s..%.10s.", change->before->commit, change->after->commit);
    EACH (Mark, mark, marks)
        g_string_append_printf(cause, " It coincides with a %s.", mark->text);
    document_add(document, PART_ITEM, "%s: %s %s %s against %s in %s: %s.%s%s", page_date(arena, change->at->night->at),
                 series->variant, change->before ? "becomes" : "starts out", direction(change), series->baseline,
                 history_place(arena, &series->cell),
                 change_with_bounds(arena, stats_interval(change->size, CONFIDENCE), false), cause->str,
                 verdict_on(history, change));
}

static void add_events(Document *document, const History *history)
{
    bool titled = false;

    if (history->changes->len)
        document_add(document, PART_HEADING, "Change points");
    EACH (Change, change, history->changes)
        add_change(document, history, change);
    EACH (Night, night, history->nights) {
        EACH (Mark, mark, night->marks) {
            if (!titled)
                document_add(document, PART_HEADING, "Changes that are no commits");
            titled = true;
            document_add(document, PART_ITEM, "%s: %s.", page_date(document->arena, night->at), mark->text);
        }
    }
}

static void add_nights(Document *document, const Series *series)
{
    Arena *arena = document->arena;
    Part *table = document_table(document, history_place(arena, &series->cell), "lllrr");

    DOCUMENT_ROW(document, table, "night", "experiment", "commit", "change", "95% interval");
    for (guint i = 0; i < series->readings->len; i++) {
        const Reading *reading = &g_array_index(series->readings, Reading, i);
        StatsInterval interval = stats_interval(reading->ratio.estimate, CONFIDENCE);

        DOCUMENT_ROW(document, table, page_date(arena, reading->night->at), reading->night->id,
                     short_commit(arena, reading->commit), change_text(interval.change, false).text,
                     change_bounds(arena, interval, false));
    }
}

static void add_levels(Document *document, const GPtrArray *group)
{
    Arena *arena = document->arena;
    const Series *first = list_at(group, 0);
    Part *table = document_table(
        document,
        arena_printf(arena, "%s on %s, %s", first->cell.workload, first->cell.host, metric_info[first->metric].title),
        "rlrrr");

    DOCUMENT_ROW(document, table, "clients", "from", "nights", "level", "95% interval");
    EACH (Series, series, group) {
        EACH (Level, level, series->levels) {
            StatsInterval interval = stats_interval(level->ratio, CONFIDENCE);

            DOCUMENT_ROW(document, table, arena_printf(arena, "%d", series->cell.clients),
                         page_date(arena, level->first->night->at),
                         arena_printf(arena, "%d", (int)(level->last - level->first) + 1),
                         change_text(interval.change, false).text, change_bounds(arena, interval, false));
        }
    }
}

static bool same_pair(const Series *a, const Series *b)
{
    return strcmp(a->variant, b->variant) == 0 && strcmp(a->baseline, b->baseline) == 0;
}

static void add_trends(Document *document, const History *history, PageOptions options)
{
    for (int from = 0, to; from < list_length(history->series); from = to) {
        const Series *first = list_at(history->series, from);
        g_autoptr(GPtrArray) group = g_ptr_array_new();

        for (to = from; to < list_length(history->series); to++) {
            Series *series = list_at(history->series, to);

            if (!same_pair(first, series) || first->metric != series->metric ||
                !cells_share_table(&first->cell, &series->cell))
                break;
            g_ptr_array_add(group, series);
        }
        if (from == 0 || !same_pair(first, list_at(history->series, from - 1)))
            document_add(document, PART_HEADING, "%s against %s", first->variant, first->baseline);
        if (options.plots)
            page_plot(document, history, group);
        add_levels(document, group);
        if (!options.details)
            continue;
        EACH (Series, series, group)
            add_nights(document, series);
    }
}

static void add_picks(Document *document, const History *history)
{
    Arena *arena = document->arena;
    Part *table = NULL;

    EACH (Night, night, history->nights) {
        EACH (Pick, pick, night->picks) {
            if (!table) {
                table = document_table(document, "What each night's search recommended, and its gain over the default",
                                       "lllr");
                DOCUMENT_ROW(document, table, "night", "host", "recommended", "gain");
            }
            DOCUMENT_ROW(document, table, page_date(arena, night->at), pick->host, pick->point,
                         isnan(pick->gain.change) ? "-" : change_with_bounds(arena, pick->gain, false));
        }
    }
}

Document *page_history(const History *history, PageOptions options)
{
    Document *document = document_new(history->arena);

    document->title = history->watch;
    if (options.links)
        document_add(document, PART_PARAGRAPH, "All matrices")->link = "index.html";
    add_summary(document, history);
    add_last_night(document, history, options);
    add_findings(document, history, options, true);
    add_trends(document, history, options);
    add_picks(document, history);
    add_events(document, history);
    return document;
}

Document *page_overview(Arena *arena, const GPtrArray *histories, PageOptions options)
{
    Document *document = document_new(arena);

    document->title = "pgjoust nightly";
    if (!histories->len)
        document_add(document, PART_PARAGRAPH, "pgjoust nightly has not run yet.");
    if (options.links)
        document_add(document, PART_PARAGRAPH, "As of %s.", format_time(clock_epoch()).text);
    EACH (History, history, histories) {
        document_add(document, PART_HEADING, "%s", history->watch)->link =
            options.links ? page_file(arena, history->watch) : NULL;
        add_summary(document, history);
        add_last_night(document, history, options);
        add_findings(document, history, options, false);
    }
    return document;
}

Document *page_overview_rows(Arena *arena, const GPtrArray *histories)
{
    Document *document = document_new(arena);
    Part *table = document_table(document, NULL, "lrrrrll");

    DOCUMENT_ROW(document, table, "name", "nights", "change_points", "regressions", "failures", "last_night", "state");
    EACH (History, history, histories) {
        const Night *last = history_last_night(history);

        DOCUMENT_ROW(document, table, history->watch, arena_printf(arena, "%u", history->nights->len),
                     arena_printf(arena, "%u", history->changes->len),
                     arena_printf(arena, "%d", findings_count_regressions(history->findings)),
                     arena_printf(arena, "%d", findings_count_failures(history->findings)), last ? last->id : "",
                     last ? state_names[last->state] : "");
    }
    return document;
}

Document *page_outcomes(Arena *arena, const GPtrArray *watches)
{
    Document *document = document_new(arena);
    Part *table = document_table(document, NULL, "lllrr");

    DOCUMENT_ROW(document, table, "name", "outcome", "experiment", "regressions", "failures");
    EACH (Watch, watch, watches) {
        EACH (Finding, finding, watch->raised) {
            if (finding->kind == FINDING_REGRESSION)
                document_add(document, PART_ITEM, "%s: %s. %s", watch->name, finding->summary, finding->detail);
            else if (finding_stands(finding))
                document_add(document, PART_ITEM, "%s: %s.", watch->name, finding->summary);
        }
        DOCUMENT_ROW(document, table, watch->name, watch->outcome, or_empty(watch->night),
                     arena_printf(arena, "%d", findings_count_regressions(watch->raised)),
                     arena_printf(arena, "%d", findings_count_failures(watch->raised)));
    }
    return document;
}
