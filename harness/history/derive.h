/* New designs from another's matrix and files. Each lives in the arena. */
#pragma once

#include "harness/base/error.h"
#include "harness/model/experiment.h"

/* One of the other's variants, on a commit. */
typedef struct {
    const char *name;
    const char *variant;
    const char *commit; /* NULL leaves it where it is */
} Side;

typedef struct {
    ExperimentKind kind;
    const Side *sides;
    int n_sides;
    const Experiment *measured; /* an experiment of the other design; may be NULL if `cell` is */
    const Cell *cell;           /* the one of its cells to measure, or NULL for all */
    Blocks blocks;
} Rematch;

Design *derive_rematch(Arena *arena, const Design *from, const Rematch *rematch, GError **error);

Design *derive_without(Arena *arena, const Design *from, const char *variant, GError **error);

/* The experiment's cell with this host, workload and client count, or NULL. */
const Cell *derive_find_cell(const Experiment *experiment, const Cell *like);
