/* The regression tests of a tree: the server's, PL/pgSQL's and contrib's. */
#pragma once

#include "harness/search/script.h"
#include "harness/source/source.h"

bool tests_has_path(const char *path);

/* The path of the test whose expected output this file is, or NULL. */
const char *tests_path_of_output(Arena *arena, const char *path);

/* As script_outputs(), for the output that the tree expects of a test. */
GHashTable *tests_outputs(Arena *arena, Source *source, const char *tree, const TestScript *script);

/* A TestScript for each of these paths (char) that the tree has, or with NULL for all its tests. */
GPtrArray *tests_read(Arena *arena, Source *source, const char *tree, const GPtrArray *paths, GError **error);
