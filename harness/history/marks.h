/* What changes between nights besides commits: machines, compilers, the matrix and the variants themselves. */
#pragma once

#include "harness/model/experiment.h"

/* The night's Marks. `seen` (Pair) starts empty, and carries what was last seen from one night to the next. */
GPtrArray *marks_find(Arena *arena, GPtrArray *seen, const Experiment *night, const char *setup);

/* All that sets a variant apart from its baseline, except commits that move. Interned. */
const char *marks_definition(const Experiment *night, const Variant *variant);
