/* The regression tests of a tree: the server's, PL/pgSQL's and contrib's. */
#pragma once

#include "harness/search/script.h"
#include "harness/source/source.h"

bool tests_has_path(const char *path);

/* A TestScript for each of these paths (char) that the tree has, or with NULL for all its tests. */
GPtrArray *tests_read(Arena *arena, Source *source, const char *tree, const GPtrArray *paths, GError **error);
