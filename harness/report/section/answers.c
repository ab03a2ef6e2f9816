/* Results and plans that differ between the variants. */
#include "harness/report/section/sections.h"

#include <math.h>
#include <string.h>

#include "harness/base/text.h"

#define ROWS_SHOWN 4
#define RESULTS_SHOWN 3
#define PLANS_SHOWN 2

static const char *place_of(const Analysis *analysis, const Difference *difference, int others)
{
    const char *row = words_row(analysis, difference->cell);

    return arena_printf(analysis->arena, "%s%s%s", *row ? " for " : "", row,
                        others ? arena_printf(analysis->arena, " and in %d more row%s", others, plural(others)) : "");
}

/* A variant's wrong results (Difference), the gravest first. */
static GPtrArray *wrong_results(const Analysis *analysis, const Variant *variant)
{
    GPtrArray *wrong = arena_list(analysis->arena);

    for (DifferenceKind kind = DIFFERENT_ROWS; kind > NOT_COMPARABLE; kind--) {
        EACH (Difference, difference, analysis->differences) {
            if (difference->variant == variant && difference->kind == kind)
                g_ptr_array_add(wrong, difference);
        }
    }
    return wrong;
}

static const char *remark_on(Arena *arena, const Difference *wrong)
{
    if (wrong->note)
        return arena_printf(arena, ", %s", wrong->note);
    return wrong->trials < wrong->of ? arena_printf(arena, ", in %d of %d runs", wrong->trials, wrong->of) : "";
}

void section_wrong_answers(Document *document, const Analysis *analysis)
{
    EACH (Overview, overview, analysis->overviews) {
        const GPtrArray *all = wrong_results(analysis, overview->variant);

        if (!all->len)
            continue;
        const Difference *wrong = list_at(all, 0);

        document_add(
            document, PART_PARAGRAPH, "The results differ: %s returns %s than %s%s%s.", words_subject(wrong->variant),
            wrong->kind == DIFFERENT_ORDER ? "its rows in another order" : "a different result", wrong->baseline->name,
            place_of(analysis, wrong, list_length(all) - 1), remark_on(analysis->arena, wrong));
    }
}

/* What stands between a side's count of rows and the rows that are shown. */
static const char *lead_in(Arena *arena, const Difference *wrong)
{
    if (wrong->kind == DIFFERENT_TYPES)
        return ", with columns of these types:";
    if (wrong->from_row == 0)
        return "; among those that the other lacks:";
    return wrong->from_row > 1 ? arena_printf(arena, "; from row %d on:", wrong->from_row) : ":";
}

static void add_rows(Document *document, const Difference *wrong, const char *side, double count, const char *text)
{
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    GPtrArray *shown = arena_list(document->arena);

    for (guint i = 0; i + 1 < g_strv_length(lines) && i < ROWS_SHOWN; i++)
        g_ptr_array_add(shown, lines[i]);
    if (isnan(count))
        document_add(document, PART_ITEM, "%s: not changed", side);
    else
        document_add(document, PART_ITEM, "%s: %.0f row%s%s", side, count, plural((gint64)count),
                     shown->len ? lead_in(document->arena, wrong) : "");
    if (shown->len)
        document_add(document, PART_QUOTE, "%s", arena_take(document->arena, text_join(shown, "\n")));
}

static void add_results(Document *document, const Analysis *analysis, const Difference *wrong)
{
    const char *ours = wrong->baseline->name, *theirs = wrong->variant->name;

    if (wrong->against_primary) {
        ours = arena_printf(document->arena, "the primary of %s", theirs);
        theirs = "its replica";
    }
    document_add(document, PART_HEADING, "The results%s%s%s", place_of(analysis, wrong, 0), wrong->subject ? ": " : "",
                 or_empty(wrong->subject));
    add_rows(document, wrong, ours, wrong->baseline_rows, wrong->baseline_text);
    add_rows(document, wrong, theirs, wrong->variant_rows, wrong->variant_text);
}

/* Says where the results are right, though not equal. */
static void add_harmless(Document *document, const Analysis *analysis, DifferenceKind kind, const char *what)
{
    GPtrArray *places = arena_list(document->arena);
    bool found = false;

    EACH (Difference, difference, analysis->differences) {
        found |= difference->kind == kind;
        if (difference->kind == kind && *words_row(analysis, difference->cell))
            list_add_once(places, words_row(analysis, difference->cell));
    }
    if (found)
        document_add(document, PART_PARAGRAPH, "The results agree%s%s, apart from %s.", places->len ? " for " : "",
                     places->len ? words_list(document->arena, places) : "", what);
}

/* EXPLAIN indents each level by six places. With two, a deep plan still fits a mail. */
static void add_plan(Document *document, const Variant *variant, const char *plan)
{
    g_auto(GStrv) lines = g_strsplit(g_strchomp(arena_copy(document->arena, plan)), "\n", -1);
    GPtrArray *narrow = arena_list(document->arena);

    for (char **line = lines; *line; line++) {
        size_t indent = strspn(*line, " ");

        g_ptr_array_add(narrow, *line + indent - MIN(indent, 2 * ((indent + 4) / 6)));
    }
    document_add(document, PART_ITEM, "%s:", variant->name);
    document_add(document, PART_QUOTE, "%s", arena_take(document->arena, text_join(narrow, "\n")));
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
    add_harmless(document, analysis, DIFFERENT_DIGITS, "the last digits of floats");
    add_harmless(document, analysis, DIFFERENT_TIES, "ties that the ORDER BY or the LIMIT leaves open");
    EACH (Overview, overview, analysis->overviews) {
        const GPtrArray *wrong = wrong_results(analysis, overview->variant);

        for (int i = 0; i < list_length(wrong) && (report->details || i < RESULTS_SHOWN); i++)
            add_results(document, analysis, list_at(wrong, i));
    }
    add_plans(document, report, analysis);
}
