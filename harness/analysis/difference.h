/* How a variant's results or plans differ from its baseline's in one cell. */
#pragma once

#include "harness/model/experiment.h"

/* From the least grave to the gravest. */
typedef enum {
    DIFFERENT_IN_NOTHING,
    DIFFERENT_PLAN,
    DIFFERENT_DIGITS, /* only the last ones of floats */
    DIFFERENT_TIES,   /* only in what the ORDER BY and the LIMIT leave open */
    NOT_COMPARABLE,   /* the results are not known to agree, but a difference would not show a fault */
    DIFFERENT_ORDER,  /* the same rows, in an order that the ORDER BY rules out */
    DIFFERENT_TYPES,
    DIFFERENT_ROWS,
} DifferenceKind;

typedef struct {
    DifferenceKind kind;
    const Cell *cell;
    const Variant *variant, *baseline;
    const char *subject; /* such as "statement 2" or "table t"; NULL for a workload's only statement */
    const char *note;    /* why it is NOT_COMPARABLE, if not because it varies; or a doubt about its order; or NULL */
    int trials, of;      /* of the variant, in which the result was wrong */

    /* It is NOT_COMPARABLE, though the two sides differed in something that the baseline repeats. */
    bool seen_to_differ;

    /* Of a wrong result. With `against_primary`, the two sides are the variant's own primary and its replica. */
    bool against_primary;
    double baseline_rows, variant_rows;       /* returned or changed; NAN for a table that was not changed */
    const char *baseline_text, *variant_text; /* rows that differ, or the types, or the plans; may be empty */
    int from_row;                             /* where those rows start, from 1; or 0 if the other side lacks them */
} Difference;
