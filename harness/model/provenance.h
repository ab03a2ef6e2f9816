/* Where a variant's changes came from, if the matrix named a commitfest entry, a branch, commits or uncommitted work.
 */
#pragma once

#include "harness/model/experiment.h"

typedef struct {
    const char *spec;    /* the name of the variant in the matrix */
    const char *key;     /* "commitfest", "branch", "worktree", "commit" or "revert" */
    const char *value;   /* what that key must say to name the same changes again */
    const char *version; /* of an entry, such as "v2"; empty if it has none */
    const char *title;   /* an entry's, or a description of the others; one line of printable text */
    const char *tree;    /* that the changes give on the base; empty if an earlier release stored them */
    bool patched;        /* the changes are the variant's first patch; otherwise they are its revision */
} Provenance;

/* Adds a copy, with its strings. */
void provenance_record(Experiment *experiment, const Provenance *provenance);

/* NULL if the variant has none. */
const Provenance *provenance_find(const Experiment *experiment, const VariantSpec *spec);

/* Such as: commitfest entry 7013 v2 ("Its title") */
const char *provenance_describe(Arena *arena, const Provenance *provenance);
