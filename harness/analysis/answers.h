/*
 * Whether two variants' work gives the same results, and by the same plan. A result is a statement's rows, a program's
 * output, or a table that the work has changed. Each is compared by itself.
 */
#pragma once

#include "harness/analysis/difference.h"
#include "harness/analysis/trial_index.h"

/*
 * Appends the Differences between a variant and its baseline in a cell: the gravest wrong result, or else the gravest
 * harmless difference; each result that is NOT_COMPARABLE; and the plans.
 */
void answers_compare(Arena *arena, const TrialIndex *index, const Cell *cell, const Variant *variant,
                     GPtrArray *differences);

/* Whether it is a wrong result. */
bool difference_is_wrong(const Difference *difference);

/* Whether the list has such a one for this variant. */
bool answers_differ(const GPtrArray *differences, const Variant *variant);
