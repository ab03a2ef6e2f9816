/* The sentences that open a report: what was found, with its worst case, and what is missing. */
#include "harness/report/section/sections.h"

#include <math.h>
#include <string.h>

#include "harness/base/text.h"

#define GAPS_SHOWN 3

static const StatsVerdict verdict_order[] = {STATS_FASTER, STATS_SLOWER, STATS_SAME, STATS_UNCLEAR};

static const char *size_and_place(const Analysis *analysis, const Comparison *row)
{
    const char *place = words_row(analysis, row->cell);

    return arena_printf(analysis->arena, "%s%s%s", words_size(analysis->arena, row), *place ? " for " : "", place);
}

static const Comparison *least_gain(const Analysis *analysis, const Overview *overview)
{
    const Comparison *least = overview->best[STATS_FASTER];

    EACH (Comparison, row, analysis->comparisons) {
        if (row->variant == overview->variant &&
            fabs(log1p(row->interval.change)) < fabs(log1p(least->interval.change)))
            least = row;
    }
    return least;
}

/* If every row is faster, the worst case to quote is the smallest gain. */
static const char *sizes_phrase(const Analysis *analysis, const Overview *overview, StatsVerdict verdict)
{
    const Comparison *most = overview->best[verdict];
    int count = overview->verdicts[verdict];

    if (verdict == STATS_FASTER && count > 1 && count == overview->cells && least_gain(analysis, overview) != most)
        return arena_printf(analysis->arena, " (from %s to %s)",
                            size_and_place(analysis, least_gain(analysis, overview)), size_and_place(analysis, most));
    return arena_printf(analysis->arena, " (%s%s)",
                        count == 1                ? ""
                        : verdict == STATS_FASTER ? "at best "
                                                  : "at worst ",
                        size_and_place(analysis, most));
}

static const char *verdict_phrase(const Analysis *analysis, const Overview *overview, StatsVerdict verdict, bool first)
{
    static const char *const speed[] = {[STATS_UNCLEAR] = "not shown to differ",
                                        [STATS_SAME] = "as fast",
                                        [STATS_FASTER] = "faster",
                                        [STATS_SLOWER] = "slower"};
    static const char *const other[] = {[STATS_UNCLEAR] = "not shown to differ",
                                        [STATS_SAME] = "the same",
                                        [STATS_FASTER] = "better",
                                        [STATS_SLOWER] = "worse"};
    const Comparison *most = overview->best[verdict];
    int count = overview->verdicts[verdict], all = overview->cells;
    Arena *arena = analysis->arena;
    const char *rows = all == 1      ? ""
                       : count < all ? arena_printf(arena, first ? " in %d of %d rows" : " in %d", count, all)
                       : verdict == STATS_UNCLEAR ? arena_printf(arena, " in any of the %d rows", all)
                       : all == 2                 ? " in both rows"
                                                  : arena_printf(arena, " in all %d rows", all);

    if (all == 1 && words_factor(most) > 0)
        return words_size(arena, most);
    return arena_printf(arena, "%s%s%s",
                        (strcmp(metric_info[most->metric].better, "faster") == 0 ? speed : other)[verdict], rows,
                        verdict >= STATS_FASTER ? sizes_phrase(analysis, overview, verdict) : "");
}

/* The one-sided bound can be tighter than the table's intervals, which a reader would take for a mistake. */
static const char *loss_phrase(const Analysis *analysis, const Overview *overview)
{
    double margin = analysis->experiment->matrix->margin;
    double bound = (overview->table_loss < margin) == (overview->loss_bound < margin)
                       ? fmax(overview->loss_bound, overview->table_loss)
                       : overview->loss_bound;

    if (overview->verdicts[STATS_SLOWER] || isnan(overview->loss_bound) ||
        overview->verdicts[STATS_FASTER] == overview->cells)
        return "";
    if (bound <= 0)
        return "; any loss is ruled out";
    return arena_printf(analysis->arena,
                        bound < margin ? "; no regression: a loss above %s is ruled out"
                                       : "; a loss of up to %s is not ruled out",
                        words_bound(bound).text);
}

/* The variant's crash, or else its hang. NULL if it has neither, or if another variant failed too. */
static const Failure *own_failure(const Analysis *analysis, const Variant *variant)
{
    const Failure *worst = NULL;

    EACH (Failure, failure, analysis->failures) {
        if (failure->variant != variant)
            return NULL;
        if (failure->status == TRIAL_CRASHED || (failure->status == TRIAL_HUNG && !worst))
            worst = failure;
    }
    return worst;
}

static void conclude_one(Document *document, const Report *report, const Analysis *analysis, const Overview *overview)
{
    const Variant *baseline = experiment_baseline(analysis->experiment, overview->variant);
    GPtrArray *phrases = arena_list(report->arena);

    const Failure *failure = own_failure(analysis, overview->variant);

    if (failure)
        document_add(document, PART_PARAGRAPH, "With %s the server %s, and with %s it did not.",
                     words_subject(overview->variant), failure->status == TRIAL_CRASHED ? "crashed" : "hung",
                     baseline->name);
    if (failure && overview->verdicts[STATS_UNCLEAR] == overview->cells) {
        section_gaps(document, report);
        return;
    }
    for (size_t i = 0; i < G_N_ELEMENTS(verdict_order); i++) {
        if (overview->verdicts[verdict_order[i]])
            g_ptr_array_add(phrases, (void *)verdict_phrase(analysis, overview, verdict_order[i], !phrases->len));
    }
    document_add(document, PART_PARAGRAPH, "Against %s, %s is %s%s.", baseline->name, words_subject(overview->variant),
                 phrases->len ? words_list(report->arena, phrases) : "not measured yet",
                 loss_phrase(analysis, overview));
    section_gaps(document, report);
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
    return arena_printf(report->arena, "%s %s %s in at least one row", words_list(report->arena, names),
                        names->len > 1 ? "are" : "is", common_word(report, verdict));
}

static const char *baselines(const Report *report)
{
    const Experiment *experiment = ((Analysis *)list_at(report->analyses, 0))->experiment;
    const Variant *first = list_at(experiment->variants, 0);
    const Variant *last = list_at(experiment->variants, list_length(experiment->variants) - 1);
    const Variant *other = experiment_baseline(experiment, last);

    if (list_length(report->analyses) > 1)
        return "the base of each";
    return other == first
               ? first->name
               : arena_printf(report->arena, "%s (and for %s itself, %s)", other->name, other->name, first->name);
}

static void conclude_several(Document *document, const Report *report)
{
    bool several = list_length(report->analyses) > 1;
    const char *faster = who_is(report, STATS_FASTER), *slower = who_is(report, STATS_SLOWER);
    const char *better = common_word(report, STATS_FASTER), *worse = common_word(report, STATS_SLOWER);
    const char *neither = arena_printf(report->arena, "none is shown to be %s or %s", better, worse);

    document_add(document, PART_PARAGRAPH, "Against %s, %s%s%s.", baselines(report), or_empty(faster),
                 faster && slower ? ", and " : "", slower ? slower : (faster ? "" : neither));
    section_gaps(document, report);
    Part *table =
        document_table(document,
                       arena_printf(report->arena, "Rows by verdict, and the worst loss that is not ruled out%s",
                                    several ? "; each comparison has a 95% of its own" : ""),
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

    EACH (Analysis, analysis, report->analyses) {
        section_unreached(document, analysis);
        section_wrong_answers(document, analysis);
    }
    if (list_length(report->analyses) == 1 && list_length(first->overviews) == 1)
        conclude_one(document, report, first, list_at(first->overviews, 0));
    else
        conclude_several(document, report);
}
