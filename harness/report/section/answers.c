/* Statements whose results or plans differ between the variants. */
#include "harness/report/section/sections.h"

#include <string.h>

#include "harness/base/text.h"

#define ROWS_SHOWN 4
#define PLANS_SHOWN 2

static const char *place_of(const Analysis *analysis, const Difference *difference, int others)
{
    const char *row = words_row(analysis, difference->cell);

    return arena_printf(analysis->arena, "%s%s%s", *row ? " for " : "", row,
                        others ? arena_printf(analysis->arena, " and in %d more row%s", others, plural(others)) : "");
}

/* The first difference in a variant's results, or NULL. `others` gets the number of further ones. */
static const Difference *first_wrong(const Analysis *analysis, const Variant *variant, int *others)
{
    const Difference *first = NULL;

    *others = -1;
    EACH (Difference, difference, analysis->differences) {
        if (difference->variant == variant && difference_is_wrong(difference)) {
            first = first ? first : difference;
            ++*others;
        }
    }
    return first;
}

void section_wrong_answers(Document *document, const Analysis *analysis)
{
    EACH (Overview, overview, analysis->overviews) {
        int others;
        const Difference *wrong = first_wrong(analysis, overview->variant, &others);

        if (!wrong)
            continue;
        document_add(
            document, PART_PARAGRAPH, "The results differ: %s returns %s than %s%s%s.", words_subject(wrong->variant),
            wrong->kind == DIFFERENT_ROWS ? "a different result" : "its rows in another order", wrong->baseline->name,
            place_of(analysis, wrong, others),
            wrong->kind == DIFFERENT_ORDER ? ", which is right only if the ORDER BY has ties"
            : wrong->trials < wrong->of ? arena_printf(analysis->arena, ", in %d of %d runs", wrong->trials, wrong->of)
                                        : "");
    }
}

/* Shows a few rows, from the first in which the two texts differ. */
static void add_rows(Document *document, const Variant *variant, double count, char **lines, guint first)
{
    GPtrArray *shown = arena_list(document->arena);

    for (guint i = first; i + 1 < g_strv_length(lines) && i < first + ROWS_SHOWN; i++)
        g_ptr_array_add(shown, lines[i]);
    document_add(document, PART_ITEM, "%s: %.0f row%s%s", variant->name, count, plural((gint64)count),
                 !shown->len ? ""
                 : first     ? arena_printf(document->arena, "; from row %u on:", first + 1)
                             : ":");
    if (shown->len)
        document_add(document, PART_QUOTE, "%s", arena_take(document->arena, text_join(shown, "\n")));
}

static void add_results(Document *document, const Analysis *analysis, const Difference *wrong)
{
    g_auto(GStrv) ours = g_strsplit(wrong->baseline_text, "\n", -1), theirs = g_strsplit(wrong->variant_text, "\n", -1);
    guint first = 0;

    while (ours[first] && theirs[first] && strcmp(ours[first], theirs[first]) == 0)
        first++;
    document_add(document, PART_HEADING, "The results%s", place_of(analysis, wrong, 0));
    add_rows(document, wrong->baseline, wrong->baseline_rows, ours, first);
    add_rows(document, wrong->variant, wrong->variant_rows, theirs, first);
}

static void add_plan(Document *document, const Variant *variant, const char *plan)
{
    document_add(document, PART_ITEM, "%s:", variant->name);
    document_add(document, PART_QUOTE, "%s", g_strchomp(arena_copy(document->arena, plan)));
}

static bool same_plans(const Difference *a, const Difference *b)
{
    return b->kind == DIFFERENT_PLAN && a->variant == b->variant && strcmp(a->baseline_text, b->baseline_text) == 0 &&
           strcmp(a->variant_text, b->variant_text) == 0;
}

/* Rows that have the same two plans share them. */
static void add_plans(Document *document, const Report *report, const Analysis *analysis)
{
    GPtrArray *left = arena_list(report->arena), *places = arena_list(report->arena);

    EACH (Difference, difference, analysis->differences) {
        if (difference->kind == DIFFERENT_PLAN)
            g_ptr_array_add(left, difference);
    }
    for (int shown = 0; left->len && (report->details || shown < PLANS_SHOWN); shown++) {
        const Difference *first = g_ptr_array_steal_index(left, 0);
        int others = 0;

        for (guint i = left->len; i-- > 0;)
            others += same_plans(first, left->pdata[i]) && g_ptr_array_steal_index(left, i);
        document_add(document, PART_HEADING, "The plans differ%s", place_of(analysis, first, others));
        add_plan(document, first->baseline, first->baseline_text);
        add_plan(document, first->variant, first->variant_text);
    }
    EACH (Difference, difference, left)
        list_add_once(places, words_row(analysis, difference->cell));
    if (places->len)
        document_add(document, PART_PARAGRAPH, "The plans also differ for %s.", words_list(report->arena, places));
}

void section_answers(Document *document, const Report *report, const Analysis *analysis)
{
    EACH (Overview, overview, analysis->overviews) {
        int others;
        const Difference *wrong = first_wrong(analysis, overview->variant, &others);

        if (wrong)
            add_results(document, analysis, wrong);
    }
    add_plans(document, report, analysis);
}
