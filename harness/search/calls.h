/* Shapes that call one function, operator, cast or aggregate, or a type's input or output. */
#pragma once

#include "harness/search/written.h"

/* Lists what a server can call, as the text of its one candidate. It has every extension that the build has. */
Shape *calls_catalog_shape(Arena *arena);

/* A Shape for each line of that text which `known`, another such text or NULL, lacks, if its types have values. */
GPtrArray *calls_shapes(Arena *arena, const Written *written, const char *catalog, const char *known);
