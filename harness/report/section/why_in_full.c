/* All that is known of why one row changed: what "pgjoust explain" prints. */
#include "harness/report/section/why.h"

#include <math.h>

#include "harness/analysis/attribution.h"
#include "harness/analysis/call_stacks.h"
#include "harness/base/text.h"
#include "harness/report/plot/flame.h"
#include "harness/report/section/sections.h"

#define FUNCTIONS_LISTED 15

static const char *signed_amount(Arena *arena, double amount)
{
    return arena_printf(arena, "%s%s", amount > 0 ? "+" : "", words_amount(amount).text);
}

static void add_side(Document *document, Part *table, const char *name, const FunctionCost *body, int side)
{
    double calls = body->calls[side];

    DOCUMENT_ROW(document, table, arena_printf(document->arena, "  %s", name), words_amount(calls).text,
                 words_amount(body->own[side]).text, words_amount(body->whole[side]).text,
                 words_amount(calls > 0 ? body->whole[side] / calls : NAN).text);
}

/* Each function has a row for its differences, and below that one for each side. */
static void add_function(Document *document, Part *table, const Comparison *row, const FunctionCost *function)
{
    Arena *arena = document->arena;
    const FunctionCost *body = function->host ? function->host : function;
    bool both = body->ran[BASELINE] && body->ran[VARIANT],
         called = body->calls[BASELINE] > 0 && body->calls[VARIANT] > 0;
    double each = body->whole[VARIANT] / body->calls[VARIANT] - body->whole[BASELINE] / body->calls[BASELINE];
    bool comparable = both || !function->stands_for;

    DOCUMENT_ROW(
        document, table, why_function_name(arena, function),
        signed_amount(arena, comparable ? costs_change(body->calls) : NAN), signed_amount(arena, function->net),
        signed_amount(arena, comparable ? costs_change(body->whole) : NAN), signed_amount(arena, called ? each : NAN));
    add_side(document, table, row->baseline->name, body, BASELINE);
    add_side(document, table, row->variant->name, body, VARIANT);
}

void why_add_costs(Document *document, const Analysis *analysis, const Explanation *explanation)
{
    const Costs *costs = explanation->costs;
    const Comparison *row = explanation->row;
    bool loop = experiment_workload(analysis->experiment, row->cell)->kind->per_second;

    if (!costs)
        return;
    const GPtrArray *ranked = costs_ranked(document->arena, costs);
    int changed = 0, others = 0;

    document_add(document, PART_HEADING, "Cost by function");
    Part *table = document_table(
        document,
        arena_printf(document->arena, "%s %s: %s in %s, and %s in %s. A function's first row has the differences.",
                     costs->counted ? "Instructions" : "Sampled CPU milliseconds",
                     loop ? "a transaction" : "an execution", words_amount(costs->total[BASELINE]).text,
                     row->baseline->name, words_amount(costs->total[VARIANT]).text, row->variant->name),
        "lrrrr");

    DOCUMENT_ROW(document, table, "function", "calls", "own", "with callees", "a call");
    EACH (FunctionCost, function, ranked) {
        int *count = function->changed ? &changed : &others;

        if (++*count <= FUNCTIONS_LISTED)
            add_function(document, table, row, function);
    }
}

void section_statement_waits(Document *document, const Analysis *analysis, const Comparison *row)
{
    const GPtrArray *waits = explanation_waits(analysis, row);

    if (!waits->len)
        return;
    const char *caption =
        arena_printf(document->arena, "%s in %s; the session's sampled wait events, in ms an execution",
                     row->variant->name, analysis_place(analysis, row->cell, true));
    Part *table = document_table(document, caption, "lrrr");

    DOCUMENT_ROW(document, table, "event", words_column(row->baseline, "baseline"),
                 words_column(row->variant, "variant"), "change");
    EACH (OtherCause, wait, waits)
        DOCUMENT_ROW(document, table, wait->what, words_amount(wait->values[BASELINE]).text,
                     words_amount(wait->values[VARIANT]).text,
                     signed_amount(document->arena, costs_change(wait->values)));
}

static void add_plans(Document *document, const Explanation *explanation)
{
    const Variant *const variants[] = {[BASELINE] = explanation->row->baseline, [VARIANT] = explanation->row->variant};

    for (int side = BASELINE; side < BOTH_SIDES && explanation->traces[side]; side++) {
        g_autofree char *plan = g_strchomp(text_without_credentials(explanation->traces[side]->trace));

        if (!*plan)
            continue;
        document_add(document, PART_HEADING, "The plan of %s", variants[side]->name);
        document_add(document, PART_CODE, "%s", plan);
    }
}

static void add_flame(Document *document, const Analysis *analysis, const Profile *base, const Profile *other)
{
    Flame *flame = ARENA_NEW(document->arena, Flame, 1);

    if (!base || !other || !base->folded || !other->folded)
        return;
    *flame = (Flame){.title = flame_title(analysis, other, base), .profile = other, .baseline = base};
    document_figure(document, other->instructions > 0 ? "instructions" : "profile",
                    (Figure){.draw = flame_draw, .subject = flame, .wide = true});
}

Document *report_explanation(const Report *report, const Comparison *row)
{
    const Analysis *analysis = list_at(report->analyses, 0);
    const Experiment *experiment = analysis->experiment;
    const Explanation *explanation = explanation_new(analysis, row);
    Document *document = document_new(report->arena);
    const char *figures[4];

    words_figures(report, row, figures);
    document->title = experiment->matrix->name;
    document_add(document, PART_PARAGRAPH, "%s against %s in %s, %s: %s -> %s, %s (%s), %s.", row->variant->name,
                 row->baseline->name, analysis_place(analysis, row->cell, true), metric_info[row->metric].title,
                 figures[0], figures[1], figures[2], figures[3], verdict_word(row->metric, row->verdict));
    why_add_summary(document, analysis, explanation, false);
    if (explanation->failed && explanation->failed->error)
        document_add(document, PART_QUOTE, "%s", explanation->failed->error);
    why_add_costs(document, analysis, explanation);
    if (explanation->counts[BASELINE])
        add_flame(document, analysis, call_stacks_profile(report->arena, experiment, explanation->counts[BASELINE]),
                  call_stacks_profile(report->arena, experiment, explanation->counts[VARIANT]));
    section_profiles(document, analysis, row);
    add_flame(document, analysis, profile_find(analysis->profiles, row->cell, row->baseline->index),
              profile_find(analysis->profiles, row->cell, row->variant->index));
    add_plans(document, explanation);
    return document;
}
