/* A macro or a table has no line that runs. The lines that use it stand for a change to it. */
#pragma once

#include "harness/source/changed.h"

/* Adds those lines, as spans, to code that has the lines of this tree. Of a name that is used widely it takes some. */
bool uses_add(Arena *arena, Source *source, const char *tree, ChangedCode *code, GError **error);
