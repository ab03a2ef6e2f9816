/* The matrix of a sweep. It has the base as its only variant, and each entry's matrix is made from it. */
#pragma once

#include "harness/search/search.h"

#define SWEEP_BASE "master"
#define SWEEP_PATCHED "patched"

/* Leaves the document's first variant as the base, and adds what the document does not say. */
void sweep_fill_defaults(Arena *arena, Node *document);

/* Turns the sandbox on, unless the document turns it off. */
void sweep_require_sandbox(Arena *arena, Node *document);

/* A hash of all keys of the template that can change an entry's outcome, except for the base's commit. */
const char *sweep_fingerprint(Arena *arena, const Matrix *template);

/*
 * The matrix that compares an entry with the base, on the workloads that are chosen, or with NULL on all of the
 * template's. Number 0 gives one block of the base against itself.
 */
Matrix *sweep_entry_matrix(Arena *arena, const Matrix *template, int number, const Searched *chosen, GError **error);
