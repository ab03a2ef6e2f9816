/* Beside the verdicts: the parts of a series, other metrics, wait events and profiles. */
#include "harness/report/section/sections.h"

#include <math.h>
#include <string.h>

#define FUNCTIONS_SHOWN 8

/* A smaller change in a count is shown only with --details. */
#define NOTABLE_MEMORY 0.1
#define NOTABLE_KB 512
#define NOTABLE_COUNT 4

static const char *ablation_sentence(const Report *report, const Analysis *analysis, const Cell *cell)
{
    static const char *const sums[] = {[STATS_UNCLEAR] = "Whether the parts add up is unclear.",
                                       [STATS_SAME] = "The parts add up.",
                                       [STATS_FASTER] = "Together they do better than their sum.",
                                       [STATS_SLOWER] = "Together they do worse than their sum."};
    GPtrArray *found = arena_list(report->arena);
    const char *sum = "Not every part applies alone, so there is no sum.";

    EACH (PartEffect, effect, analysis->parts) {
        StatsVerdict verdict = effect->comparison.verdict;

        if (effect->comparison.cell == cell && effect->kind == EFFECT_TOGETHER)
            sum = sums[verdict];
        if (effect->comparison.cell != cell || effect->kind == EFFECT_TOGETHER || verdict < STATS_FASTER)
            continue;
        char *text = arena_printf(
            report->arena, "%s %s",
            words_file(report->arena, list_at(analysis->experiment->matrix->series->patches, effect->part - 1)),
            verdict == STATS_FASTER ? "gains" : "costs");

        if (!g_ptr_array_find_with_equal_func(found, text, g_str_equal, NULL))
            g_ptr_array_add(found, text);
    }
    return arena_printf(report->arena, "%s. %s",
                        found->len ? words_list(report->arena, found) : "No part is shown to matter", sum);
}

void section_ablation(Document *document, const Report *report, const Analysis *analysis)
{
    static const char *const kinds[] = {"alone", "added last", "beyond sum"};
    const VariantSpec *series = analysis->experiment->matrix->series;

    if (!analysis->parts->len)
        return;
    document_add(document, PART_HEADING, "What each part of %s contributes", series->name);
    EACH (Cell, cell, analysis->cells) {
        Part *table = document_table(document, analysis_place(analysis, cell, true), "llrrl");

        DOCUMENT_ROW(document, table, "part", "measured", report->ratio ? "ratio" : "change", "95% interval",
                     "verdict");
        EACH (PartEffect, effect, analysis->parts) {
            const Comparison *row = &effect->comparison;

            if (row->cell == cell)
                DOCUMENT_ROW(document, table,
                             effect->part ? words_file(report->arena, list_at(series->patches, effect->part - 1))
                                          : "all",
                             kinds[effect->kind], words_change(report, row->interval.change).text,
                             words_interval(report, row->interval), verdict_word(row->metric, row->verdict));
        }
        document_add(document, PART_PARAGRAPH, "%s", ablation_sentence(report, analysis, cell));
    }
}

static Part *start_table(Document *document, const Analysis *analysis, const Cell *cell, const Variant *variant,
                         const char *subject, const char *last)
{
    const Variant *baseline = experiment_baseline(analysis->experiment, variant);
    Part *table = document_table(
        document, arena_printf(document->arena, "%s in %s", variant->name, analysis_place(analysis, cell, true)),
        last ? "lrrrr" : "lrrr");

    DOCUMENT_ROW(document, table, subject, words_column(baseline, "baseline"), words_column(variant, "variant"),
                 "change", last);
    return table;
}

/* Whether the workload asked for this metric, or it has clearly changed. */
static bool is_notable(const Analysis *analysis, const Comparison *row)
{
    MetricNeed needs = metric_info[row->metric].needs;
    bool memory = row->metric == METRIC_MEMORY;
    double least = memory ? NOTABLE_MEMORY : analysis->experiment->matrix->margin;

    if (needs == NEEDS_BACKGROUND || needs == NEEDS_STREAMING || needs == NEEDS_PLANNING || needs == NEEDS_SIZES ||
        row->metric == METRIC_TIME)
        return true;
    return metric_is_count(row->metric) && row->verdict >= STATS_FASTER &&
           (row->interval.low > least || row->interval.high < -least) &&
           fabs(row->variant_mean - row->baseline_mean) > (memory ? NOTABLE_KB : NOTABLE_COUNT);
}

static bool is_shown(const Report *report, const Analysis *analysis, const Comparison *row)
{
    bool no_failures = row->metric == METRIC_FAILED && row->baseline_mean == 1 && row->variant_mean == 1;
    bool nothing = metric_shown(row->metric, row->baseline_mean) + metric_shown(row->metric, row->variant_mean) == 0;

    return !no_failures && (!nothing || (report->details && metric_is_count(row->metric))) &&
           (report->details || is_notable(analysis, row));
}

static void add_metrics(Document *document, const Report *report, const Analysis *analysis, const Variant *variant)
{
    bool named = list_length(analysis->cells) > 1;
    const char *texts[] = {"for",
                           "metric",
                           words_column(experiment_baseline(analysis->experiment, variant), "baseline"),
                           words_column(variant, "variant"),
                           report->ratio ? "ratio" : "change",
                           "95% interval"};
    const Cell *previous = NULL;
    Part *table = NULL;

    EACH (Comparison, row, analysis->others) {
        if (row->variant != variant || !is_shown(report, analysis, row))
            continue;
        if (!table) {
            table = document_table(document,
                                   arena_printf(report->arena, "other figures%s%s, each with a 95%% of its own",
                                                analysis->overviews->len > 1 ? " of " : "",
                                                analysis->overviews->len > 1 ? variant->name : ""),
                                   named ? "llrrrr" : "lrrrr");
            document_row(document, table, texts + !named);
        }
        texts[0] = row->cell == previous ? "" : words_row(analysis, row->cell);
        texts[1] = metric_info[row->metric].title;
        words_figures(report, row, texts + 2);
        document_row(document, table, texts + !named);
        previous = row->cell;
    }
}

void section_metrics(Document *document, const Report *report, const Analysis *analysis)
{
    EACH (Overview, overview, analysis->overviews)
        add_metrics(document, report, analysis, overview->variant);
}

void section_waits(Document *document, const Report *report, const Analysis *analysis)
{
    Arena *arena = report->arena;
    const WaitChange *previous = NULL;
    Part *table = NULL;

    EACH (WaitChange, row, analysis->waits) {
        if (!row->clear && !report->details)
            continue;
        if (!previous)
            document_add(document, PART_HEADING, "Wait events%s, in mean sessions",
                         report->details ? "" : " that grew or shrank");
        if (!previous || previous->cell != row->cell || previous->variant != row->variant)
            table = start_table(document, analysis, row->cell, row->variant, "event", "95% interval");
        DOCUMENT_ROW(document, table, row->event, arena_printf(arena, "%.2f", row->baseline_mean),
                     arena_printf(arena, "%.2f", row->variant_mean), arena_printf(arena, "%+.2f", row->change.change),
                     isnan(row->change.low) ? "-"
                                            : arena_printf(arena, "%+.2f .. %+.2f", row->change.low, row->change.high));
        previous = row;
    }
}

static const char *shares_text(Arena *arena, double baseline, double variant)
{
    return arena_printf(arena, "%s -> %s", words_percent(baseline).text, words_percent(variant).text);
}

static void add_share(Document *document, Part *table, const char *name, double baseline, double variant)
{
    DOCUMENT_ROW(document, table, name, words_percent(baseline).text, words_percent(variant).text,
                 isnan(variant - baseline) ? "-" : arena_printf(document->arena, "%+.1f", 100 * (variant - baseline)));
}

static void add_functions(Document *document, const Analysis *analysis, const Profile *base, const Profile *other)
{
    Arena *arena = document->arena;
    bool timed = base->ms > 0 && other->ms > 0;
    Part *table = start_table(document, analysis, other->cell, other->variant, "function", timed ? "shares" : NULL);
    const char *unit =
        experiment_workload(analysis->experiment, other->cell)->kind->per_second ? "a transaction" : "an execution";

    table->text = arena_printf(arena, "%s; %.0f and %.0f samples%s%s%s", table->text, base->samples, other->samples,
                               timed ? "; CPU ms " : "", timed ? unit : "",
                               other->without_kernel ? "; the kernel's time is left out" : "");
    EACH (FunctionShare, share, profile_changes(arena, base, other)) {
        const char *name = arena_printf(arena, share->clear ? "%s" : "(%s)", share->function);

        if (list_length(table->rows) > FUNCTIONS_SHOWN)
            break;
        if (timed)
            DOCUMENT_ROW(document, table, name, words_amount(share->baseline * base->ms).text,
                         words_amount(share->variant * other->ms).text,
                         arena_printf(arena, "%s%s", share->change > 0 ? "+" : "", words_amount(share->change).text),
                         shares_text(arena, share->baseline, share->variant));
        else
            add_share(document, table, name, share->baseline, share->variant);
    }
    EACH (char, share, analysis->experiment->matrix->shares) {
        double before = profile_share(base, share), after = profile_share(other, share);

        if (timed)
            DOCUMENT_ROW(document, table, share, "", "", "", shares_text(arena, before, after));
        else
            add_share(document, table, share, before, after);
        if (isnan(before - after))
            document_add(document, PART_PARAGRAPH, "No sample was within %s. It may be inlined: mark it pg_noinline.",
                         strrchr(share, ' ') + 1);
    }
}

void section_profiles(Document *document, const Analysis *analysis, const Comparison *only)
{
    bool first = true;

    EACH (Comparison, row, analysis->comparisons) {
        const Profile *base = profile_find(analysis->profiles, row->cell, row->baseline->index);
        const Profile *other = profile_find(analysis->profiles, row->cell, row->variant->index);

        if (only && row != only)
            continue;
        if (base && other && first) {
            document_add(document, PART_HEADING, "Profiles");
            document_add(document, PART_PARAGRAPH,
                         "Each function's own share of the samples of one extra run a side. A function is in "
                         "parentheses if the error of sampling alone could explain its change.");
            first = false;
        }
        if (base && other)
            add_functions(document, analysis, base, other);
        section_statement_waits(document, analysis, row);
    }
}
