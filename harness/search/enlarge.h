/* A test's statement takes the right path, but on next to no data. These forms of it do more of the same. */
#pragma once

#include "harness/search/shape.h"

/* Fills in the `larger` of a shape that was made for this statement. `made` has the SQL (char) of its set-up. */
void enlarge(Arena *arena, Shape *shape, const char *statement, const GPtrArray *made);
