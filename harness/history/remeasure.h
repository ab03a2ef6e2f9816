/* Designs that measure a part of another design again. Each lives in the arena, and uses the other's files. */
#pragma once

#include "harness/matrix/edit.h"

typedef struct {
    ExperimentKind kind;
    const VariantCopy *variants;
    int n_variants;
    const Experiment *measured; /* an experiment of the other design; may be NULL if `cell` is */
    const Cell *cell;           /* the one of its cells to measure, or NULL for all */
    Blocks blocks;
} Remeasure;

Design *remeasure_design(Arena *arena, const Design *from, const Remeasure *what, GError **error);

/* The same design without one of its variants. */
Design *remeasure_without(Arena *arena, const Design *from, const char *variant, GError **error);
