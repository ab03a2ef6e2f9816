/* The few lines of a mail that say why its most changed row did so. */
#include "harness/report/section/why.h"

#include <math.h>
#include <string.h>

#include "harness/analysis/attribution.h"
#include "harness/base/text.h"
#include "harness/report/section/sections.h"

#define MOST_LINES 10
#define FUNCTIONS_SHOWN 3
#define NODES_SHOWN 2
#define OTHERS_SHOWN 3
#define LONGEST_TITLE 40

static const char *pair_text(Arena *arena, const double *both, const char *unit)
{
    return arena_printf(arena, "%s -> %s%s", words_amount(both[BASELINE]).text, words_amount(both[VARIANT]).text, unit);
}

static const char *opening(const Analysis *analysis, const Explanation *explanation)
{
    Arena *arena = analysis->arena;
    const Comparison *row = explanation->row;
    const Costs *costs = explanation->costs;
    const char *place = words_row(analysis, row->cell);
    const char *why = arena_printf(arena, "Why%s%s%s%s", analysis->overviews->len > 1 ? ", for " : "",
                                   analysis->overviews->len > 1 ? row->variant->name : "",
                                   *place ? (analysis->overviews->len > 1 ? " and " : ", for ") : "", place);

    if (!costs)
        return arena_printf(arena, "%s:", why);
    if (row->metric == METRIC_INSTRUCTIONS)
        return arena_printf(arena, "%s%s", why, explanation->causes->len ? ", in shares of the change:" : ":");
    const char *total = arena_printf(arena, "%s (%s)", pair_text(arena, costs->total, costs->counted ? "" : " ms"),
                                     change_text(explanation->work_change, false).text);
    const char *subject = costs->counted ? "instructions" : "the profiled CPU time";

    if (!explanation->accounted && row->verdict >= STATS_FASTER)
        return arena_printf(arena, "%s: %s, %s, %s not account for it.", why, subject, total,
                            costs->counted ? "do" : "does");
    return arena_printf(arena, "%s: %s went %s.%s", why, subject, total, explanation->causes->len ? " Of that:" : "");
}

const char *why_function_name(Arena *arena, const FunctionCost *function)
{
    GPtrArray *notes = arena_list(arena);

    if (function->changed)
        g_ptr_array_add(notes, "changed");
    if (function->leads)
        g_ptr_array_add(notes, "with its callees");
    if (function->host)
        g_ptr_array_add(notes, arena_printf(arena, "inlined in %s", function->host->name));
    else if (function->stands_for && function->stands_for->len)
        g_ptr_array_add(notes, arena_printf(arena, "net of %s%s", (char *)list_at(function->stands_for, 0),
                                            function->stands_for->len > 1 ? " etc." : ""));
    if (!notes->len)
        return function->name;
    return arena_printf(arena, "%s (%s)", function->name, arena_take(arena, text_join(notes, ", ")));
}

static const char *function_line(Arena *arena, const Costs *costs, const FunctionCost *function)
{
    const FunctionCost *body = function->host ? function->host : function;
    const double *cost = costs_shown(function), *calls = body->calls;
    const double each[] = {cost[BASELINE] / calls[BASELINE], cost[VARIANT] / calls[VARIANT]};
    const char *figures = pair_text(arena, calls, " calls");

    if (!costs->counted)
        figures = pair_text(arena, cost, " ms");
    else if (function->stands_for && !function->changed && !function->leads)
        figures = arena_printf(arena, "%s %s, net", words_amount(fabs(function->net)).text,
                               function->net > 0 ? "more" : "less");
    else if (calls[BASELINE] <= 0 && calls[VARIANT] <= 0)
        figures = pair_text(arena, cost, "");
    else if (calls[BASELINE] > 0 && calls[VARIANT] > 0 &&
             fabs(log(each[VARIANT] / each[BASELINE])) >= fabs(log(calls[VARIANT] / calls[BASELINE])))
        figures = arena_printf(arena, "%s call%s, %s each", words_amount(calls[VARIANT]).text,
                               calls[VARIANT] == 1 ? "" : "s", pair_text(arena, each, ""));
    return arena_printf(arena, "%s: %.0f%%; %s", why_function_name(arena, function), 100 * costs_share(costs, function),
                        figures);
}

static const char *node_line(Arena *arena, const Comparison *row, const NodeChange *node)
{
    static const char *const units[N_NODE_FIGURES] = {
        [NODE_BATCHES] = " batches", [NODE_WORKERS] = " workers", [NODE_MS] = " ms",          [NODE_ROWS] = " rows",
        [NODE_LOOPS] = " loops",     [NODE_TEMP] = " temp pages", [NODE_BUFFERS] = " buffers"};
    g_autofree char *title = text_shortened(node->title, LONGEST_TITLE);
    GPtrArray *parts = arena_list(arena);
    int side = node->exists[BASELINE] ? BASELINE : VARIANT;

    if (node->exists[BASELINE] != node->exists[VARIANT])
        return arena_printf(arena, "plan: %s, only in %s: %s ms", title,
                            (side == BASELINE ? row->baseline : row->variant)->name,
                            words_amount(node->figures[NODE_MS][side]).text);
    for (NodeFigure figure = 0; figure < N_NODE_FIGURES; figure++) {
        if (node->differs[figure])
            g_ptr_array_add(parts, (void *)pair_text(arena, node->figures[figure], units[figure]));
    }
    return arena_printf(arena, "plan: %s: %s", title, arena_take(arena, text_join(parts, ", ")));
}

static const char *failure_line(const Analysis *analysis, const Trial *trial)
{
    static const char *const tools[N_PURPOSES] = {
        [BLOCK_PROFILE] = "perf", [BLOCK_COUNT] = "valgrind", [BLOCK_TRACE] = "EXPLAIN ANALYZE"};
    const Experiment *experiment = analysis->experiment;

    return arena_printf(analysis->arena, "a run of %s under %s %s",
                        ((Variant *)list_at(experiment->variants, trial->variant))->name,
                        tools[((Block *)list_at(experiment->blocks, trial->block))->purpose],
                        trial->status == TRIAL_HUNG
                            ? "took too long, and was stopped"
                            : arena_printf(analysis->arena, "ended as \"%s\"", trial_status_names[trial->status]));
}

/* The lines of one kind, and how many of them a mail takes at most. */
typedef struct {
    GPtrArray *lines;
    guint most, taken;
} Group;

enum { OTHERS, FUNCTIONS, NODES, REMARKS, N_GROUPS };

static void write_groups(const Analysis *analysis, const Explanation *explanation, Group *groups)
{
    Arena *arena = analysis->arena;

    EACH (OtherCause, other, explanation->others)
        g_ptr_array_add(groups[OTHERS].lines,
                        arena_printf(arena, "%s: %s", other->what, pair_text(arena, other->values, other->unit)));
    EACH (FunctionCost, function, explanation->causes)
        g_ptr_array_add(groups[FUNCTIONS].lines, (void *)function_line(arena, explanation->costs, function));
    EACH (NodeChange, node, explanation->nodes)
        g_ptr_array_add(groups[NODES].lines, (void *)node_line(arena, explanation->row, node));
    if (explanation->patch_unseen)
        g_ptr_array_add(groups[REMARKS].lines, "no function that the patch changes was among those counted");
    if (explanation->failed)
        g_ptr_array_add(groups[REMARKS].lines, (void *)failure_line(analysis, explanation->failed));
}

static void add_parts(Document *document, const char *first, const Group *groups)
{
    document_add(document, PART_PARAGRAPH, "%s", first);
    for (const Group *group = groups; group < groups + N_GROUPS; group++) {
        for (guint i = 0; i < group->taken; i++)
            document_add(document, PART_ITEM, "%s", (char *)group->lines->pdata[i]);
    }
}

static bool fits_mail(const char *first, const Group *groups)
{
    g_autoptr(Arena) arena = arena_new();
    Document *trial = document_new(arena);
    int lines = 0;

    add_parts(trial, first, groups);
    for (const char *at = arena_take(arena, document_text(trial)); *at; at++)
        lines += *at == '\n';
    return lines <= MOST_LINES;
}

/* Each kind gets its first line before any gets a second. */
void why_add_summary(Document *document, const Analysis *analysis, const Explanation *explanation, bool brief)
{
    Arena *arena = analysis->arena;
    Group groups[N_GROUPS] = {[OTHERS] = {.lines = arena_list(arena), .most = OTHERS_SHOWN},
                              [FUNCTIONS] = {.lines = arena_list(arena), .most = FUNCTIONS_SHOWN},
                              [NODES] = {.lines = arena_list(arena), .most = NODES_SHOWN},
                              [REMARKS] = {.lines = arena_list(arena), .most = MOST_LINES}};
    const char *first = opening(analysis, explanation);
    guint all = 0;

    write_groups(analysis, explanation, groups);
    for (guint round = 0; round < MOST_LINES; round++) {
        for (Group *group = groups; group < groups + N_GROUPS; group++) {
            if (group->taken != round || round >= group->lines->len || (brief && round >= group->most))
                continue;
            group->taken++;
            group->taken -= brief && !fits_mail(first, groups);
            all++;
        }
    }
    if (all || (explanation->costs && explanation->row->metric != METRIC_INSTRUCTIONS))
        add_parts(document, first, groups);
}

void section_why(Document *document, const Report *report, const Analysis *analysis)
{
    EACH (Explanation, explanation, explanations_for_report(analysis)) {
        why_add_summary(document, analysis, explanation, true);
        if (report->details)
            why_add_costs(document, analysis, explanation);
    }
}
