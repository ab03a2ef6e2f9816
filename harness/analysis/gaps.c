#include "harness/analysis/gaps.h"

#include <math.h>
#include <string.h>

#include "harness/analysis/addresses.h"
#include "harness/analysis/settings.h"
#include "harness/analysis/wear.h"
#include "harness/base/text.h"
#include "harness/model/finding.h"
#include "harness/model/reach.h"
#include "harness/model/uncompiled.h"

/* An unclear row has too few runs if it has fewer than a first look, or if it leaves open a loss so far beyond the
 * margin. */
#define LEAST_RUNS 4
#define MOST_OPEN_LOSS 0.1

static UncompiledExtent uncompiled_extent(const Analysis *analysis, const Comparison *row)
{
    const Uncompiled *uncompiled = uncompiled_find(analysis->experiment, row->cell->host, row->variant->index);

    return uncompiled ? uncompiled->extent : UNCOMPILED_NONE;
}

/* A reason why a row may not have some verdicts. */
typedef struct {
    const char *why; /* a clause; NULL if there is none */
    bool no_faster, no_same, no_slower;
} Doubt;

static bool was_seen_to_differ(const Difference *difference)
{
    return difference->seen_to_differ;
}

static bool has_difference(const Analysis *analysis, const Comparison *row, bool (*fits)(const Difference *))
{
    EACH (Difference, difference, analysis->differences) {
        if (difference->cell == row->cell && difference->variant == row->variant && fits(difference))
            return true;
    }
    return false;
}

/* Whether one workload, or the search's candidates together, have run nearly all changed lines on both sides. */
static bool has_compared_enough(const Experiment *experiment, const SearchFinding *finding)
{
    EACH (Reach, reach, experiment->reaches) {
        if (strcmp(reach->variant, finding->variant) == 0 && reach->run_lines > 0 &&
            reach->run_lines >= LEAST_COMPARED * reach->changed_lines)
            return true;
    }
    return finding->compared_lines > 0 && finding->compared_lines >= LEAST_COMPARED * finding->changed_lines;
}

static bool has_case(const SearchFinding *finding, CaseKind kind)
{
    EACH (FoundCase, found, finding->cases) {
        if (found->kind == kind)
            return true;
    }
    return false;
}

static bool has_unconfirmed_loss(const Analysis *analysis, const SearchFinding *finding)
{
    EACH (Comparison, row, analysis->comparisons) {
        if (row->verdict == STATS_SLOWER && strcmp(row->variant->name, finding->variant) == 0)
            return false;
    }
    return has_case(finding, CASE_WORST);
}

/* A search rules a loss out only if the changed code has run, and has cost no more. Returns why not, or NULL. */
static const char *left_open_by_search(const Analysis *analysis, const Comparison *row)
{
    EACH (SearchFinding, finding,
          row->verdict == STATS_SAME || row->verdict == STATS_UNCLEAR ? analysis->searches : NULL) {
        if (strcmp(finding->variant, row->variant->name) != 0)
            continue;
        if (has_case(finding, CASE_REFUSED))
            return "other SQL now fails";
        if (!has_compared_enough(analysis->experiment, finding))
            return "too little of the changed code has run";
        if (has_unconfirmed_loss(analysis, finding))
            return "the changed code does more work in its worst case";
        if (finding->untimed)
            return "some of the changed code runs in no timed row";
    }
    return NULL;
}

/* One of the variant's settings in this cell that nothing reads, or NULL. */
static const char *unread_setting(const Analysis *analysis, const Cell *cell, const Variant *variant)
{
    EACH (char, name, analysis->unread_settings) {
        g_autoptr(Arena) arena = arena_new();

        if (pairs_get(experiment_settings(arena, analysis->experiment, cell, variant), name))
            return name;
    }
    return NULL;
}

/* All of the row's doubts together, in the words of the gravest. A loss stands if any changed code has done the work.
 */
static Doubt doubt_about(const Analysis *analysis, const Comparison *row)
{
    UncompiledExtent extent = uncompiled_extent(analysis, row);
    const char *left_open = left_open_by_search(analysis, row);
    const struct {
        bool holds;
        Doubt doubt;
    } doubts[] = {
        {extent == UNCOMPILED_ALL,
         {.why = "the changed code is not compiled", .no_faster = true, .no_same = true, .no_slower = true}},
        {has_difference(analysis, row, difference_is_wrong),
         {.why = "the results differ", .no_faster = true, .no_same = true}},
        {wear_used_up(analysis->index, row),
         {.why = "the first execution used the work up", .no_faster = true, .no_same = true, .no_slower = true}},
        {addresses_may_explain(analysis->experiment, row),
         {.why = "only libc's string functions differ, as they do when strings move",
          .no_faster = true,
          .no_slower = true}},
        {extent == UNCOMPILED_LIBRARY, {.why = "some changed code is not compiled", .no_same = true}},
        {wear_slows_down(analysis->index, row), {.why = "the work slows down as it runs", .no_same = true}},
        {unread_setting(analysis, row->cell, row->variant) || unread_setting(analysis, row->cell, row->baseline),
         {.why = "nothing reads one of its settings", .no_same = true}},
        {left_open != NULL, {.why = left_open, .no_same = true}},
        {answers_differ(analysis->differences, row->variant),
         {.why = "the results differ in another row", .no_faster = true}},
        {has_difference(analysis, row, was_seen_to_differ),
         {.why = "the results differ in a way that may be right or wrong", .no_faster = true}},
    };
    Doubt all = {0};

    for (size_t i = 0; i < G_N_ELEMENTS(doubts); i++) {
        if (!doubts[i].holds)
            continue;
        all.why = all.why ? all.why : doubts[i].doubt.why;
        all.no_faster |= doubts[i].doubt.no_faster;
        all.no_same |= doubts[i].doubt.no_same;
        all.no_slower |= doubts[i].doubt.no_slower;
    }
    return all;
}

const char *gaps_why_withheld(const Analysis *analysis, const Comparison *row)
{
    return doubt_about(analysis, row).why;
}

static void withhold(const Analysis *analysis, Comparison *row)
{
    Doubt doubt = doubt_about(analysis, row);
    const bool withheld[] = {
        [STATS_SAME] = doubt.no_same, [STATS_FASTER] = doubt.no_faster, [STATS_SLOWER] = doubt.no_slower};

    if (withheld[row->verdict])
        row->verdict = STATS_UNCLEAR;
    if (doubt.why) {
        row->loss_bound = NAN;
        row->needed = 0;
    }
}

void gaps_withhold_verdicts(Analysis *analysis)
{
    EACH (Comparison, row, analysis->comparisons)
        withhold(analysis, row);
    EACH (Comparison, row, analysis->others)
        withhold(analysis, row);
}

bool gaps_too_few_runs(const Analysis *analysis, const Comparison *row)
{
    double margin = analysis->experiment->matrix->margin;

    if (row->verdict != STATS_UNCLEAR || row->n == 0 || row->early || row->broken || row->overridden ||
        gaps_why_withheld(analysis, row))
        return false;
    return row->n == 1 || row->loss_bound >= margin + (row->n < LEAST_RUNS ? 0 : MOST_OPEN_LOSS);
}

static void add(Analysis *analysis, GapKind kind, const Variant *variant, const char *format, ...) G_GNUC_PRINTF(4, 5);

static void add(Analysis *analysis, GapKind kind, const Variant *variant, const char *format, ...)
{
    Gap *gap = ARENA_NEW(analysis->arena, Gap, 1);
    va_list arguments;

    va_start(arguments, format);
    *gap = (Gap){
        .variant = variant, .kind = kind, .text = arena_take(analysis->arena, g_strdup_vprintf(format, arguments))};
    va_end(arguments);
    g_ptr_array_add(analysis->gaps, gap);
}

/* A search may well try points that fail, and drops them. */
static void add_failures(Analysis *analysis)
{
    EACH (Failure, failure, analysis->failures) {
        if (failure->variant->point == NO_POINT)
            add(analysis, GAP_OTHER, failure->variant, "%d run%s of %s in %s ended as \"%s\"", failure->count,
                plural(failure->count), failure->variant->name, analysis_place(analysis, failure->cell, true),
                trial_status_names[failure->status]);
    }
}

static GapKind unless_finished(const Analysis *analysis)
{
    return analysis->experiment->state == STATE_FINISHED ? GAP_OTHER : GAP_UNFINISHED;
}

static void add_comparison(Analysis *analysis, const Comparison *row)
{
    const char *name = row->variant->name, *place = analysis_place(analysis, row->cell, true);
    bool finished = analysis->experiment->state == STATE_FINISHED;

    if (row->n == 0)
        add(analysis, unless_finished(analysis), row->variant, "%s has no result in %s", name, place);
    else if (row->early || (!finished && row->verdict == STATS_UNCLEAR))
        add(analysis, unless_finished(analysis), row->variant, "%s is unfinished in %s", name, place);
    else if (wear_used_up(analysis->index, row))
        add(analysis, GAP_OTHER, row->variant, "%s needs a reset, since its first execution uses the work up", place);
    else if (wear_slows_down(analysis->index, row))
        add(analysis, GAP_OTHER, row->variant,
            "%s slows down as it runs, so any change of %s comes out too small; time it with --sql and --reset", place,
            name);
    else if (gaps_too_few_runs(analysis, row))
        add(analysis, GAP_FEW_RUNS, row->variant, "%d run%s a side %s too few to judge %s in %s", row->n,
            plural(row->n), row->n == 1 ? "is" : "are", name, place);
    else if (isnan(row->loss_bound) && !gaps_why_withheld(analysis, row) && !gaps_concern(analysis, row->variant))
        add(analysis, GAP_OTHER, row->variant, "%s has no verdict in %s", name, place);
}

static void add_unmeasured_code(Analysis *analysis)
{
    const Experiment *experiment = analysis->experiment;

    EACH (Uncompiled, uncompiled, experiment->uncompiled) {
        const Variant *variant = list_at(experiment->variants, uncompiled->variant);

        if (uncompiled->extent > UNCOMPILED_ASIDE)
            add(analysis, GAP_UNMEASURED_CODE, variant, "%s code that %s changes is not compiled on %s",
                uncompiled->extent == UNCOMPILED_ALL ? "the" : "some", variant->name, uncompiled->host);
    }
    EACH (Variant, variant, experiment->variants) {
        if (reach_is_none(experiment, variant))
            add(analysis, GAP_UNMEASURED_CODE, variant, "no workload runs the code that %s changes", variant->name);
    }
}

static void add_finding(Analysis *analysis, const SearchFinding *finding)
{
    const Variant *variant = named_find(analysis->experiment->variants, finding->variant);

    if (has_case(finding, CASE_REFUSED))
        add(analysis, GAP_OTHER, variant, "%s gives an error for SQL that %s runs", variant->name,
            experiment_baseline(analysis->experiment, variant)->name);
    if (finding->untimed)
        add(analysis, GAP_UNMEASURED_CODE, variant, "some code that %s changes runs in no timed row", variant->name);
    if (has_unconfirmed_loss(analysis, finding))
        add(analysis, GAP_OTHER, variant, "%s does more work in its worst case, and the time has not confirmed that",
            variant->name);
    if (!has_compared_enough(analysis->experiment, finding))
        add(analysis, GAP_UNMEASURED_CODE, variant, "the search has compared too few of the lines that %s changes",
            variant->name);
}

/* One is enough for each variant: the warning lists them. */
static void add_overridden(Analysis *analysis, const Variant *variant)
{
    EACH (Cell, cell, analysis->cells) {
        EACH (Pair, setting,
              settings_overridden(analysis->arena, trial_index_settings(analysis->index, cell, variant))) {
            add(analysis, GAP_OTHER, variant, "%s did not get its value of %s", variant->name, setting->name);
            return;
        }
    }
}

static void add_unread(Analysis *analysis, const Variant *variant)
{
    EACH (Cell, cell, analysis->cells) {
        const char *name = unread_setting(analysis, cell, variant);

        if (name) {
            add(analysis, GAP_OTHER, variant, "nothing in %s reads the setting %s", variant->name, name);
            return;
        }
    }
}

static bool has_cells(const Analysis *analysis, const Host *host)
{
    EACH (Cell, cell, analysis->cells) {
        if (strcmp(cell->host, host->name) == 0)
            return true;
    }
    return false;
}

void gaps_find(Analysis *analysis)
{
    const char *missing = experiment_decision(analysis->experiment, "", DECISION_MISSING);

    add_unmeasured_code(analysis);
    EACH (SearchFinding, finding, analysis->searches)
        add_finding(analysis, finding);
    add_failures(analysis);
    EACH (Variant, variant, analysis->experiment->variants) {
        add_overridden(analysis, variant);
        add_unread(analysis, variant);
    }
    EACH (Comparison, row, analysis->comparisons)
        add_comparison(analysis, row);
    EACH (Host, host, analysis->experiment->matrix->hosts) {
        if (!has_cells(analysis, host))
            add(analysis, unless_finished(analysis), NULL, "nothing was measured on %s", host->name);
    }
    if (missing)
        add(analysis, GAP_OTHER, NULL, "%.*s", (int)strlen(missing) - g_str_has_suffix(missing, "."), missing);
}

bool gaps_concern(const Analysis *analysis, const Variant *variant)
{
    EACH (Gap, gap, analysis->gaps) {
        if (gap->kind != GAP_FEW_RUNS && (!gap->variant || gap->variant == variant ||
                                          gap->variant == experiment_baseline(analysis->experiment, variant)))
            return true;
    }
    return false;
}
