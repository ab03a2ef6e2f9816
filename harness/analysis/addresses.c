#include "harness/analysis/addresses.h"

#include <math.h>

#include "harness/analysis/costs.h"

#define STRING_FUNCTION "^__(str|stp|mem)[a-z]+_"

/* The most that the longer way adds: to a call, in instructions, and to a whole count. */
#define MOST_A_CALL 40
#define MOST_IN_ALL 0.05

bool addresses_may_explain(const Experiment *experiment, const Comparison *row)
{
    double margin = experiment->matrix->margin, size = fabs(row->interval.change);

    if (row->metric != METRIC_INSTRUCTIONS || !(size > margin && size < MOST_IN_ALL))
        return false;
    g_autoptr(Arena) arena = arena_new();
    const Trial *baseline = experiment_explaining_trial(experiment, row->cell, row->baseline, false);
    const Trial *variant = experiment_explaining_trial(experiment, row->cell, row->variant, false);
    const Costs *costs = baseline && variant ? costs_of_counts(arena, baseline, variant) : NULL;
    double moved = 0;

    if (!costs)
        return false;
    EACH (FunctionCost, function, costs->functions) {
        if (costs_change(function->calls) == 0 &&
            fabs(costs_change(function->own)) <= MOST_A_CALL * function->calls[BASELINE] &&
            costs_change(function->own) != 0 && g_regex_match_simple(STRING_FUNCTION, function->name, G_REGEX_RAW, 0))
            moved += costs_change(function->own);
    }
    return fabs(moved) > margin / 2 * costs->total[BASELINE] &&
           fabs(costs_change(costs->total) - moved) <= margin * costs->total[BASELINE];
}
