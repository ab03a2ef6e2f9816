/* The workloads of matrices/library, which are built into the program. */
#pragma once

#include "harness/matrix/node.h"

#define LIBRARY_ALL "library"
#define LIBRARY_AUTO "auto"

/* As they are written, for the caller to free. */
char *library_text(void);

/* A new map from each name to its workload. */
Node *library_read(Arena *arena);

/*
 * Before a document is bound: spells out each workload that names one of the library's. The document then no longer
 * depends on the library, which may change. "auto" gives it the whole library, and sets `picks` to what it said.
 */
bool library_expand(Arena *arena, Node *document, const Node **picks, GError **error);

/* Turns a workload's name, or a list of names, into the map that it stands for. */
void library_make_map(Arena *arena, Node *workloads);
