/* Cuts one step out of a script, with only those earlier steps that it needs. It goes by the names that they mention.
 */
#pragma once

#include "harness/search/script.h"
#include "harness/search/shape.h"

/*
 * Settings and earlier steps are optional, except those that make an object outside any schema. A step that may write
 * is rolled back. Returns NULL for a step that only reads a plan through a function.
 */
Shape *slice_step(Arena *arena, const TestScript *script, int place);

/* The Steps of `from` whose work still stands at its end. With `on`, only indexes on the tables that this has made. */
GPtrArray *slice_lasting(Arena *arena, const TestScript *from, const TestScript *on);
