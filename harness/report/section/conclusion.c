/* The sentences that open a report: what was found, with its worst case, and what is missing. */
#include "harness/report/section/sections.h"

#include <math.h>
#include <string.h>

#include "harness/analysis/gaps.h"
#include "harness/base/text.h"

#define GAPS_SHOWN 3

/* The headline counts rows by these groups, in this order. */
typedef enum {
    GROUP_FASTER,
    GROUP_SLOWER,
    GROUP_SLIGHTLY_FASTER,
    GROUP_SLIGHTLY_SLOWER,
    GROUP_SAME,
    GROUP_UNCLEAR,
    GROUP_UNJUDGED, /* the gaps say why */
    N_GROUPS
} Group;

/* The words for a group by a metric of speed, by any other, and by instructions, which have no slight changes. */
static const char *const group_words[N_GROUPS][3] = {
    [GROUP_FASTER] = {"faster", "better", "less work"},
    [GROUP_SLOWER] = {"slower", "worse", "more work"},
    [GROUP_SLIGHTLY_FASTER] = {"faster by less than the margin", "better by less than the margin"},
    [GROUP_SLIGHTLY_SLOWER] = {"slower by less than the margin", "worse by less than the margin"},
    [GROUP_SAME] = {"as fast", "the same", "the same work"},
    [GROUP_UNCLEAR] = {"not shown to differ", "not shown to differ", "work that is not shown to differ"},
    [GROUP_UNJUDGED] = {"without a verdict", "without a verdict", "work without a verdict"},
};

static Group group_of(const Analysis *analysis, const Comparison *row)
{
    bool slight = analysis_is_slight(analysis, row);

    if (row->verdict == STATS_FASTER)
        return slight ? GROUP_SLIGHTLY_FASTER : GROUP_FASTER;
    if (row->verdict == STATS_SLOWER)
        return slight ? GROUP_SLIGHTLY_SLOWER : GROUP_SLOWER;
    if (row->verdict == STATS_SAME)
        return GROUP_SAME;
    return isnan(row->loss_bound) || gaps_too_few_runs(analysis, row) ? GROUP_UNJUDGED : GROUP_UNCLEAR;
}

/* A variant's rows in one group. */
typedef struct {
    int count;
    const Comparison *least, *most; /* by the size of the change */
} Rows;

static Rows rows_of(const Analysis *analysis, const Overview *overview, Group group)
{
    Rows rows = {0};

    EACH (Comparison, row, analysis->comparisons) {
        double size = fabs(log1p(row->interval.change));

        if (row->variant != overview->variant || group_of(analysis, row) != group)
            continue;
        rows.count++;
        if (!rows.least || size < fabs(log1p(rows.least->interval.change)))
            rows.least = row;
        if (!rows.most || size > fabs(log1p(rows.most->interval.change)))
            rows.most = row;
    }
    return rows;
}

/* NAN if no loss is ruled out. With too few runs there may be a bound, but it tells a reader nothing. */
static double useful_bound(const Analysis *analysis, const Overview *overview)
{
    return rows_of(analysis, overview, GROUP_UNJUDGED).count ? NAN : overview->loss_bound;
}

static const char *size_and_place(const Analysis *analysis, const Comparison *row)
{
    const char *place = words_row(analysis, row->cell);

    return arena_printf(analysis->arena, "%s%s%s", words_size(analysis->arena, row), *place ? " for " : "", place);
}

/* If every row is faster, the worst case to quote is the smallest gain. */
static const char *sizes_phrase(const Analysis *analysis, const Overview *overview, const Rows *rows)
{
    bool faster = rows->most->verdict == STATS_FASTER;
    const char *extreme = faster ? "at best " : "at worst ";

    if (rows->most->verdict < STATS_FASTER)
        return "";
    if (faster && rows->count == overview->cells && rows->least != rows->most)
        return arena_printf(analysis->arena, " (from %s to %s)", size_and_place(analysis, rows->least),
                            size_and_place(analysis, rows->most));
    return arena_printf(analysis->arena, " (%s%s)", rows->count == 1 ? "" : extreme,
                        size_and_place(analysis, rows->most));
}

static const char *count_phrase(Arena *arena, Group group, int count, int all, bool first)
{
    if (all == 1)
        return "";
    if (count < all)
        return first ? arena_printf(arena, " in %d of %d rows", count, all) : arena_printf(arena, " in %d", count);
    if (group == GROUP_UNCLEAR)
        return arena_printf(arena, " in any of the %d rows", all);
    return all == 2 ? " in both rows" : arena_printf(arena, " in all %d rows", all);
}

static const char *group_phrase(const Analysis *analysis, const Overview *overview, Group group, const Rows *rows,
                                bool first)
{
    Arena *arena = analysis->arena;
    bool is_speed = strcmp(metric_info[rows->most->metric].better, "faster") == 0;

    if (overview->cells == 1 && group <= GROUP_SLOWER && words_factor(rows->most) > 0)
        return words_size(arena, rows->most);
    return arena_printf(arena, "%s%s%s", group_words[group][rows->most->metric == METRIC_INSTRUCTIONS ? 2 : !is_speed],
                        count_phrase(arena, group, rows->count, overview->cells, first),
                        sizes_phrase(analysis, overview, rows));
}

/* The one-sided bound can be tighter than the table's intervals, which a reader would take for a mistake. */
static const char *loss_phrase(const Analysis *analysis, const Overview *overview)
{
    double margin = analysis->experiment->matrix->margin;
    double bound = (overview->table_loss < margin) == (overview->loss_bound < margin)
                       ? fmax(overview->loss_bound, overview->table_loss)
                       : overview->loss_bound;

    if (overview->regresses || isnan(useful_bound(analysis, overview)) ||
        overview->verdicts[STATS_FASTER] == overview->cells)
        return "";
    if (analysis->metric == METRIC_INSTRUCTIONS)
        return bound < margin
                   ? ""
                   : arena_printf(analysis->arena, "; up to %s more work is not ruled out", words_bound(bound).text);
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
    for (Group group = 0; group < N_GROUPS; group++) {
        Rows rows = rows_of(analysis, overview, group);

        if (rows.count)
            g_ptr_array_add(phrases, (void *)group_phrase(analysis, overview, group, &rows, !phrases->len));
    }
    if (rows_of(analysis, overview, GROUP_UNJUDGED).count == overview->cells)
        document_add(document, PART_PARAGRAPH, "There is no verdict on %s against %s.",
                     words_subject(overview->variant), baseline->name);
    else
        document_add(document, PART_PARAGRAPH, "Against %s, %s %s %s%s.", baseline->name,
                     words_subject(overview->variant), metric_verb(analysis->metric),
                     words_list(report->arena, phrases), loss_phrase(analysis, overview));
    section_gaps(document, report);
}

static const char *bound_text(Arena *arena, double bound)
{
    if (isnan(bound))
        return "unknown";
    return bound <= 0 ? "none" : arena_copy(arena, words_bound(bound).text);
}

static void add_overview_row(Document *document, Part *table, const char *name, const Analysis *analysis,
                             const Overview *overview)
{
    const int *verdicts = overview->verdicts, *slight = overview->slight;

    DOCUMENT_ROW(document, table, name, words_count(verdicts[STATS_FASTER] - slight[STATS_FASTER]).text,
                 words_count(verdicts[STATS_SLOWER] - slight[STATS_SLOWER]).text,
                 words_count(verdicts[STATS_SAME] + slight[STATS_FASTER] + slight[STATS_SLOWER]).text,
                 words_count(verdicts[STATS_UNCLEAR]).text,
                 bound_text(document->arena, useful_bound(analysis, overview)));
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

/* Names the variants that have this verdict in some cell, beyond the margin. NULL if none has. */
static const char *who_is(const Report *report, StatsVerdict verdict)
{
    GPtrArray *names = arena_list(report->arena);

    EACH (Analysis, analysis, report->analyses) {
        EACH (Overview, overview, analysis->overviews) {
            if (overview->verdicts[verdict] > overview->slight[verdict])
                g_ptr_array_add(names, (void *)overview_name(report, analysis, overview));
        }
    }
    if (!names->len)
        return NULL;
    const char *word = common_word(report, verdict), *verb = names->len > 1 ? "are" : "is";

    if (g_str_has_suffix(word, " work"))
        verb = names->len > 1 ? "do" : "does";
    return arena_printf(report->arena, "%s %s %s in at least one row", words_list(report->arena, names), verb, word);
}

static const char *baselines(const Report *report)
{
    const Experiment *experiment = ((Analysis *)list_at(report->analyses, 0))->experiment;
    const Variant *first = list_at(experiment->variants, 0);
    const Variant *last = list_last(experiment->variants);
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
    int slight = 0, judged = 0;

    EACH (Analysis, analysis, report->analyses) {
        EACH (Overview, overview, analysis->overviews) {
            slight += overview->slight[STATS_FASTER] + overview->slight[STATS_SLOWER];
            judged += overview->cells - rows_of(analysis, overview, GROUP_UNJUDGED).count;
        }
    }
    const char *neither =
        arena_printf(report->arena, "none is shown to %s %s or %s%s", g_str_has_suffix(better, " work") ? "do" : "be",
                     better, worse, slight ? " by more than the margin" : "");

    if (judged)
        document_add(document, PART_PARAGRAPH, "Against %s, %s%s%s.", baselines(report), or_empty(faster),
                     faster && slower ? ", and " : "", slower ? slower : (faster ? "" : neither));
    else
        document_add(document, PART_PARAGRAPH, "There is no verdict on any variant.");
    section_gaps(document, report);
    Part *table =
        document_table(document,
                       arena_printf(report->arena, "Rows by verdict, and the worst loss that is not ruled out%s",
                                    several ? "; each comparison has a 95% of its own" : ""),
                       "lrrrrr");

    DOCUMENT_ROW(document, table, "variant", better, worse, slight ? "in margin" : "same", "unclear", "worst loss");
    EACH (Analysis, analysis, report->analyses) {
        EACH (Overview, overview, analysis->overviews)
            add_overview_row(document, table, overview_name(report, analysis, overview), analysis, overview);
    }
    document_add(document, PART_PARAGRAPH,
                 "The worst loss is a one-sided bound, which can be tighter than the intervals.");
}

/* NULL unless more runs may close the gap. */
static const char *way_on(Arena *arena, const Experiment *experiment, const Gap *gap)
{
    if (gap->kind != GAP_UNFINISHED && gap->kind != GAP_FEW_RUNS)
        return NULL;
    if (experiment_is_external(experiment) || experiment_is_foreign(experiment))
        return "measure more runs of each side";
    return arena_printf(arena, "pgjoust %s %s", gap->kind == GAP_FEW_RUNS ? "extend" : "resume", experiment->id);
}

/* Code that was not measured has a paragraph of its own. */
void section_gaps(Document *document, const Report *report)
{
    GPtrArray *texts = arena_list(report->arena), *ways = arena_list(report->arena);

    EACH (Analysis, analysis, report->analyses) {
        EACH (Gap, gap, analysis->gaps) {
            const char *way = way_on(report->arena, analysis->experiment, gap);

            if (gap->kind != GAP_UNMEASURED_CODE)
                g_ptr_array_add(texts, (void *)gap->text);
            if (way)
                list_add_once(ways, way);
        }
    }
    int more = list_length(texts) - GAPS_SHOWN;

    if (more > 0) {
        g_ptr_array_set_size(texts, GAPS_SHOWN);
        g_ptr_array_add(texts, arena_printf(report->arena, "and %d more", more));
    }
    if (texts->len)
        document_add(document, PART_PARAGRAPH, "The result is incomplete: %s.",
                     arena_take(report->arena, text_join(texts, "; ")));
    if (ways->len)
        document_add(document, PART_PARAGRAPH, "To go on: %s", arena_take(report->arena, text_join(ways, "; ")));
}

void section_conclusion(Document *document, const Report *report)
{
    const Analysis *first = list_at(report->analyses, 0);

    EACH (Analysis, analysis, report->analyses) {
        section_uncompiled(document, analysis);
        section_unreached(document, analysis);
        section_searched(document, analysis);
        section_wrong_answers(document, analysis);
    }
    if (list_length(report->analyses) == 1 && list_length(first->overviews) == 1)
        conclude_one(document, report, first, list_at(first->overviews, 0));
    else
        conclude_several(document, report);
}
