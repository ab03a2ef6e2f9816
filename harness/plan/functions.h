/* Finds the functions that a patch changes, and those into which they may be inlined. */
#pragma once

#include "harness/model/patched_functions.h"
#include "harness/source/source.h"

/* The PatchedFunctions of the later tree. They live in the arena. */
GPtrArray *functions_changed(Arena *arena, Source *source, const char *from, const char *to, GError **error);
