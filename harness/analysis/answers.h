/* Whether two variants' statements return the same rows, and by the same plan. */
#pragma once

#include "harness/analysis/trial_index.h"

typedef enum {
    DIFFERENT_ROWS,
    DIFFERENT_ORDER, /* the same rows, though the statement has an ORDER BY */
    DIFFERENT_PLAN,
    NOT_COMPARABLE, /* the baseline's own rows vary, or the variants' data may differ */
} DifferenceKind;

typedef struct {
    DifferenceKind kind;
    const Cell *cell;
    const Variant *variant, *baseline;
    int trials, of;                           /* of the variant, in which the rows differed */
    double baseline_rows, variant_rows;       /* returned or changed */
    const char *baseline_text, *variant_text; /* the first rows, or the plans; may be empty */
} Difference;

/* Appends the Differences between a variant and its baseline in a cell. */
void answers_compare(Arena *arena, const TrialIndex *index, const Cell *cell, const Variant *variant,
                     GPtrArray *differences);

/* Whether it is a difference in the result. */
bool difference_is_wrong(const Difference *difference);

/* Whether the list has such a one for this variant. */
bool answers_differ(const GPtrArray *differences, const Variant *variant);
