/* A change as it goes with one whole number. A returned array has ints, rising, and is the caller's to free. */
#pragma once

#include "harness/base/arena.h"

typedef struct Curve Curve;

Curve *curve_new(Arena *arena);

/* The change is a part, such as 0.2 for a fifth more; INFINITY if only the variant has failed, and NAN if the baseline
 * has. */
void curve_add(Curve *curve, int value, double change);

/* Values that are still worth counting: beside the worst and the best, and where the sign first changes. */
GArray *curve_next(const Curve *curve);

/* Those worth timing: both ends, the worst, and the best. Without a clear loss also steps between, which a count may
 * miss. */
GArray *curve_choose(const Curve *curve);

/* A sentence for a report. */
const char *curve_describe(Arena *arena, const Curve *curve, const char *name);
