/* The conclusion, and the tables of verdicts. */
#include "harness/report/section/sections.h"

#include <math.h>
#include <string.h>

#include "harness/base/text.h"
#include "harness/model/method.h"

#define GAPS_SHOWN 3

static const StatsVerdict verdict_order[] = {STATS_FASTER, STATS_SLOWER, STATS_SAME, STATS_UNCLEAR};

static const char *verdict_phrase(const Report *report, Metric metric, const Overview *overview, StatsVerdict verdict)
{
    int count = overview->verdicts[verdict];
    const char *size = "", *cells = "";

    if (verdict == STATS_FASTER || verdict == STATS_SLOWER)
        size = arena_printf(report->arena, " (%s%s)", count > 1 ? "up to " : "",
                            format_change(overview->best[verdict]->interval.change).text);
    if (count < overview->cells)
        cells = arena_printf(report->arena, " in %d of %d cells", count, overview->cells);
    else if (count > 1)
        cells = count == 2 ? " in both cells" : arena_printf(report->arena, " in all %d cells", count);
    return arena_printf(report->arena, "%s%s%s", verdict == STATS_SAME ? "the same" : verdict_word(metric, verdict),
                        cells, size);
}

static const char *regression_phrase(const Report *report, const Analysis *analysis, const Overview *overview)
{
    const char *where = overview->cells > 1 ? " in every cell" : "";

    if (overview->verdicts[STATS_SLOWER] || isnan(overview->loss_bound))
        return "";
    if (overview->loss_bound <= 0)
        return arena_printf(report->arena, "; any loss is ruled out%s", where);
    if (overview->loss_bound < analysis->experiment->matrix->margin)
        return arena_printf(report->arena, "; no regression: a loss above %s is ruled out%s",
                            words_bound(overview->loss_bound).text, where);
    return arena_printf(report->arena, "; a loss of up to %s is not ruled out", words_bound(overview->loss_bound).text);
}

static void conclude_one(Document *document, const Report *report, const Analysis *analysis, const Overview *overview)
{
    const Variant *baseline = experiment_baseline(analysis->experiment, overview->variant);
    GPtrArray *phrases = arena_list(report->arena);

    for (size_t i = 0; i < G_N_ELEMENTS(verdict_order); i++) {
        if (overview->verdicts[verdict_order[i]])
            g_ptr_array_add(phrases, (void *)verdict_phrase(report, analysis->metric, overview, verdict_order[i]));
    }
    document_add(document, PART_PARAGRAPH, "Against %s, by %s, %s is %s%s.", baseline->name,
                 metric_names[analysis->metric], overview->variant->name,
                 phrases->len ? words_list(report->arena, phrases) : "not measured yet",
                 regression_phrase(report, analysis, overview));
    section_gaps(document, report);
    if (!overview->verdicts[STATS_SLOWER] && overview->loss_bound > 0 &&
        round(1000 * overview->table_loss) > ceil(1000 * overview->loss_bound))
        document_add(document, PART_PARAGRAPH, "That bound is one-sided, and so tighter than the table's intervals.");
}

static void add_overview_row(Document *document, Part *table, const char *name, const Overview *overview)
{
    DOCUMENT_ROW(document, table, name, words_count(overview->verdicts[STATS_FASTER]).text,
                 words_count(overview->verdicts[STATS_SLOWER]).text, words_count(overview->verdicts[STATS_SAME]).text,
                 words_count(overview->verdicts[STATS_UNCLEAR]).text,
                 isnan(overview->loss_bound) ? "unknown"
                 : overview->loss_bound <= 0 ? "none"
                                             : words_bound(overview->loss_bound).text);
}

static const char *overview_name(const Report *report, const Analysis *analysis, const Overview *overview)
{
    const Experiment *experiment = analysis->experiment;

    if (list_length(report->analyses) == 1)
        return overview->variant->name;
    return arena_printf(report->arena, "%s of %s (%s)", overview->variant->name, experiment->matrix->name,
                        experiment->id);
}

/* The word for STATS_FASTER or STATS_SLOWER that fits the metrics of all the report's experiments. */
static const char *common_word(const Report *report, StatsVerdict verdict)
{
    const char *word = verdict_word(((Analysis *)list_at(report->analyses, 0))->metric, verdict);

    EACH (Analysis, analysis, report->analyses) {
        if (strcmp(word, verdict_word(analysis->metric, verdict)) != 0)
            return verdict == STATS_FASTER ? "better" : "worse";
    }
    return word;
}

/* Names the variants that have this verdict in some cell. NULL if none has. */
static const char *who_is(const Report *report, StatsVerdict verdict)
{
    GPtrArray *names = arena_list(report->arena);

    EACH (Analysis, analysis, report->analyses) {
        EACH (Overview, overview, analysis->overviews) {
            if (overview->verdicts[verdict])
                g_ptr_array_add(names, (void *)overview_name(report, analysis, overview));
        }
    }
    if (!names->len)
        return NULL;
    return arena_printf(report->arena, "%s %s %s in at least one cell", words_list(report->arena, names),
                        names->len > 1 ? "are" : "is", common_word(report, verdict));
}

static const char *baselines(const Report *report)
{
    const Experiment *experiment = ((Analysis *)list_at(report->analyses, 0))->experiment;
    const Variant *first = list_at(experiment->variants, 0);
    const Variant *last = list_at(experiment->variants, list_length(experiment->variants) - 1);
    const Variant *other = experiment_baseline(experiment, last);

    if (list_length(report->analyses) > 1)
        return "each experiment's baseline";
    return other == first
               ? first->name
               : arena_printf(report->arena, "%s (and for %s itself, %s)", other->name, other->name, first->name);
}

static void conclude_several(Document *document, const Report *report)
{
    bool several = list_length(report->analyses) > 1;
    const char *faster = who_is(report, STATS_FASTER), *slower = who_is(report, STATS_SLOWER);
    const char *better = common_word(report, STATS_FASTER), *worse = common_word(report, STATS_SLOWER);
    const char *neither = arena_printf(report->arena, "no variant is shown to be %s or %s", better, worse);

    document_add(document, PART_PARAGRAPH, "Against %s, %s%s%s.", baselines(report), faster ? faster : "",
                 faster && slower ? ", and " : "", slower ? slower : (faster ? "" : neither));
    section_gaps(document, report);
    Part *table =
        document_table(document,
                       arena_printf(report->arena, "Cells by verdict, and the worst loss that is not ruled out%s",
                                    several ? "; each experiment has a 95% of its own" : ""),
                       "lrrrrr");

    DOCUMENT_ROW(document, table, "variant", better, worse, "same", "unclear", "worst loss");
    EACH (Analysis, analysis, report->analyses) {
        EACH (Overview, overview, analysis->overviews)
            add_overview_row(document, table, overview_name(report, analysis, overview), overview);
    }
    document_add(document, PART_PARAGRAPH,
                 "The worst loss is a one-sided bound, which can be tighter than the intervals.");
}

void section_gaps(Document *document, const Report *report)
{
    GPtrArray *texts = arena_list(report->arena);

    EACH (Analysis, analysis, report->analyses) {
        EACH (Gap, gap, analysis->gaps)
            g_ptr_array_add(texts, (void *)gap->text);
    }
    int more = list_length(texts) - GAPS_SHOWN;

    if (more > 0) {
        g_ptr_array_set_size(texts, GAPS_SHOWN);
        g_ptr_array_add(texts, arena_printf(report->arena, "and %d more", more));
    }
    if (texts->len)
        document_add(document, PART_PARAGRAPH, "The result is incomplete: %s.",
                     arena_take(report->arena, text_join(texts, "; ")));
}

void section_conclusion(Document *document, const Report *report)
{
    const Analysis *first = list_at(report->analyses, 0);

    if (list_length(report->analyses) == 1 && list_length(first->overviews) == 1)
        conclude_one(document, report, first, list_at(first->overviews, 0));
    else
        conclude_several(document, report);
}

static const char *sample_sizes(const Report *report, const Analysis *analysis, const GPtrArray *rows)
{
    int least = G_MAXINT, most = 0;

    EACH (Comparison, row, rows) {
        least = MIN(least, row->n);
        most = MAX(most, MAX(row->n_baseline, row->n_variant));
    }
    return arena_printf(report->arena, "%s%d %s%s%s", least < most ? arena_printf(report->arena, "%d to ", least) : "",
                        most, analysis->experiment->unpaired ? "run" : "block", plural(most),
                        analysis->experiment->unpaired ? " a side" : "");
}

static const char *turns_phrase(const Analysis *analysis, const GPtrArray *rows)
{
    guint in_turns = 0;

    EACH (Comparison, row, rows)
        in_turns += experiment_method(analysis->experiment, row->cell).kind == METHOD_TURNS;
    return in_turns == rows->len ? ", measured in turns" : in_turns ? ", some rows measured in turns" : "";
}

static const char *caption(const Report *report, const Analysis *analysis, const GPtrArray *rows)
{
    const Comparison *first = list_at(rows, 0);
    const Machine *machine = experiment_machine(analysis->experiment, first->cell->host);
    const char *place = analysis_place(analysis, first->cell, false);
    bool named = list_length(analysis->overviews) > 1 || !words_column(first->variant, NULL) ||
                 !words_column(first->baseline, NULL);

    if (machine && machine->facts->len)
        place = arena_printf(report->arena, "%s (%s)", place, words_machine(report->arena, machine));
    return arena_printf(
        report->arena, "%s%s%s%s, %s%s",
        named ? arena_printf(report->arena, "%s against %s: ", first->variant->name, first->baseline->name) : "", place,
        *place ? ", " : "", metric_info[analysis->metric].title, sample_sizes(report, analysis, rows),
        turns_phrase(analysis, rows));
}

/* NULL if the row speaks for itself. */
static const char *why_unclear(const Report *report, const Analysis *analysis, const Comparison *row)
{
    const char *unit = analysis->experiment->unpaired ? "runs a side" : "blocks";

    if (row->broken)
        return arena_printf(report->arena, "%d trial%s crashed, hung or did not start", row->broken,
                            plural(row->broken));
    if (row->overridden)
        return "a setting that should differ was overridden";
    if (row->early)
        return "unfinished";
    if (row->n == 0)
        return "no pair of good trials";
    if (row->coarse && row->verdict == STATS_UNCLEAR)
        return "the latency has too few digits";
    if (row->n == 1 && row->needed)
        return arena_printf(report->arena, "one value has no interval; at %g%% noise, about %d %s would settle it",
                            100 * ASSUMED_NOISE, row->needed, unit);
    return row->needed ? arena_printf(report->arena, "about %d %s would settle it", row->needed, unit) : NULL;
}

static void add_table(Document *document, const Report *report, const Analysis *analysis, const GPtrArray *rows)
{
    const Comparison *first = list_at(rows, 0);
    Part *table = document_table(document, caption(report, analysis, rows), "rrrrrl");
    GPtrArray *notes = arena_list(report->arena);

    DOCUMENT_ROW(document, table, "clients", words_column(first->baseline, "baseline"),
                 words_column(first->variant, "variant"), report->ratio ? "ratio" : "change", "95% interval",
                 "verdict");
    EACH (Comparison, row, rows) {
        const char *why = why_unclear(report, analysis, row);
        int clients = row->cell->clients;

        DOCUMENT_ROW(document, table, clients ? words_count(clients).text : "-",
                     words_value(metric_shown(row->metric, row->baseline_mean)).text,
                     words_value(metric_shown(row->metric, row->variant_mean)).text,
                     words_change(report, row->interval.change).text, words_interval(report, row->interval),
                     verdict_word(row->metric, row->verdict));
        if (why)
            g_ptr_array_add(notes,
                            clients ? arena_printf(report->arena, "at %d client%s, %s", clients, plural(clients), why)
                                    : (void *)why);
    }
    if (notes->len)
        document_add(document, PART_PARAGRAPH, "Unclear: %s.", arena_take(report->arena, text_join(notes, "; ")));
}

void section_tables(Document *document, const Report *report, const Analysis *analysis)
{
    g_autoptr(GPtrArray) rows = g_ptr_array_new();

    EACH (Comparison, row, analysis->comparisons) {
        const Comparison *first = rows->len ? list_at(rows, 0) : row;

        if (first->variant != row->variant || !cells_share_table(first->cell, row->cell)) {
            add_table(document, report, analysis, rows);
            g_ptr_array_set_size(rows, 0);
        }
        g_ptr_array_add(rows, row);
    }
    if (rows->len)
        add_table(document, report, analysis, rows);
}
