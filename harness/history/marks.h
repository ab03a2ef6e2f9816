/* What changes between nights besides commits: machines, compilers, the matrix and the variants themselves. */
#pragma once

#include "harness/model/experiment.h"

/* A difference from the night before that is not a commit, such as a new kernel. */
typedef struct {
    const char *host, *variant; /* NULL if it concerns all */
    const char *text;
} Mark;

/* The night's Marks. `seen` (Pair) starts empty, and carries what was last seen from one night to the next. */
GPtrArray *marks_find(Arena *arena, GPtrArray *seen, const Experiment *night, const char *setup);

/* All that sets a variant apart from its baseline, except commits that move. Interned. */
const char *marks_definition(const Experiment *night, const Variant *variant);
