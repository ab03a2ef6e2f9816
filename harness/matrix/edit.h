/* Changes to a matrix's document. matrix_bind() then checks the result, as it checks a file. */
#pragma once

#include "harness/base/notify.h"
#include "harness/matrix/node.h"
#include "harness/model/experiment.h"

/*
 * Sets a key of a document, such as "source.repo", and makes the maps on the way. Names with a dot in them need
 * node_put(). Returns the node that now has the key.
 */
Node *matrix_put(Arena *arena, Node *document, const char *key, Node *value);
void matrix_put_text(Arena *arena, Node *document, const char *key, const char *origin, const char *text);
void matrix_put_number(Arena *arena, Node *document, const char *key, int number);

/* Maps are merged key by key. Anything else replaces, and a key with no value removes. */
void matrix_overlay(Arena *arena, Node *map, const Node *changes);

/* Leaves only the workloads with these names (char), in that order. */
void matrix_keep_workloads(Arena *arena, Node *document, const GPtrArray *names);

/* A new variant that is made from one of the document's own. */
typedef struct {
    const char *name;
    const char *of;     /* NULL, or a name that the document lacks, means its first variant */
    const char *commit; /* that the copy is put on; NULL leaves it where it is */
} VariantCopy;

/* Makes these the only variants, in a plain comparison: with no reference, search, ablation, profile or make check. */
void matrix_replace_variants(Arena *arena, Node *document, const VariantCopy *copies, int count);

/* Leaves only one cell in a copy of the experiment's document, with the scale and the settings that it had. */
void matrix_keep_cell(Arena *arena, Node *document, const Experiment *experiment, const Cell *cell);

/*
 * Changes the experiment's document so that it repeats the experiment: revisions become commits, and a file that has
 * changed or is gone is replaced by a copy from the database.
 */
bool matrix_pin(const Experiment *experiment, const Notifier *notifier, GError **error);
