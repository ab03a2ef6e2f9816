/* Where a variant's changes came from, if the matrix named a commitfest entry, a branch or uncommitted work. */
#pragma once

#include "harness/model/experiment.h"

typedef struct {
    const char *key;     /* "commitfest", "branch" or "worktree" */
    const char *value;   /* what that key must say to name the same changes again */
    const char *version; /* of an entry, such as "v2"; empty if it has none */
    const char *title;   /* an entry's, or a description of the others; one line of printable text */
    bool patched;        /* the changes are the variant's first patch; otherwise they are its revision */
} Origin;

void origin_record(Experiment *experiment, const char *variant, const Origin *origin);

/* NULL if the variant has none. It lives in the arena. */
const Origin *origin_find(Arena *arena, const Experiment *experiment, const char *variant);

/* Such as: commitfest entry 7013 v2 ("Its title") */
const char *origin_describe(Arena *arena, const Origin *origin);
