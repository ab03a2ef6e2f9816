/* Which functions a change of cost is due to. docs/search-method.md has the method. */
#pragma once

#include "harness/analysis/costs.h"

/* Fills in each function's fields from `changed` on. `patched` has PatchedFunctions, or is NULL. */
void costs_attribute(Arena *arena, Costs *costs, const GPtrArray *patched);

/* The cost that a report gives for it, by side. It has the callees if the share has them, or those that it stands for.
 */
const double *costs_shown(const FunctionCost *function);

/* A function's part of the change of the total. One that the patch changes has its callees in that, unless it is
 * inlined. */
double costs_share(const Costs *costs, const FunctionCost *function);

/* The FunctionCosts that account for a notable part of that change, those that the patch changes first. If they
 * have less than half of it, one that `leads` goes before them. */
GPtrArray *costs_causes(Arena *arena, Costs *costs);

/* Those that the patch changes and that ran, and then all others whose cost changed, each the largest change first. */
GPtrArray *costs_ranked(Arena *arena, const Costs *costs);
