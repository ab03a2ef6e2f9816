/* Which functions a change of cost is due to. docs/instructions.md has the method. */
#pragma once

#include "harness/analysis/costs.h"

/* Fills in each function's fields from `changed` on. `patched` has PatchedFunctions, or is NULL. */
void costs_attribute(Arena *arena, Costs *costs, const GPtrArray *patched);

/* So for a function that the patch changes, unless it is inlined: its host's callees may not be its own. */
bool costs_include_callees(const FunctionCost *function);

/* A function's part of the change of the total, with or without its callees, as above. */
double costs_share(const Costs *costs, const FunctionCost *function);

/* The FunctionCosts that account for a notable part of that change, those that the patch changes first. */
GPtrArray *costs_causes(Arena *arena, const Costs *costs);

/* Those that the patch changes and that ran, and then all others whose cost changed, each the largest change first. */
GPtrArray *costs_ranked(Arena *arena, const Costs *costs);
