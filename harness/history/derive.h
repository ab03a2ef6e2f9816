/* New experiments from another's matrix and files. Each has its kind and its matrix, and lives in the arena. */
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
    const Cell *cell; /* one of the other's, or NULL for all */
    Blocks blocks;
} Rematch;

Experiment *derive_rematch(Arena *arena, const Experiment *from, const Rematch *rematch, GError **error);

Experiment *derive_without(Arena *arena, const Experiment *from, const char *variant, GError **error);

/* The experiment's cell with this host, workload and client count, or NULL. */
const Cell *derive_find_cell(const Experiment *experiment, const Cell *like);
