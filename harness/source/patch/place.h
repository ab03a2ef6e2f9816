/* Applies a section's hunks to one file's text. It guesses nothing: docs/patches.md has the rules. */
#pragma once

#include "harness/source/patch/patch.h"

typedef enum {
    TRUST_LINE_NUMBERS, /* this is the very file that the patch was made from */
    TRUST_UNKNOWN,
    TRUST_CONTEXT_ONLY, /* every hunk must fit in exactly one place */
} Trust;

typedef enum { MISFIT_OTHER, MISFIT_AMBIGUOUS, MISFIT_APPLIED } Misfit;

typedef struct {
    int moved, farthest; /* hunks, and lines */
    int repaired;
    const Hunk *doubtful; /* one that might have been meant for `rival` */
    int rival;
    Misfit misfit; /* after a failure */
} Placing;

/* The new text, for the caller to free. `path` is for messages. */
GBytes *place_hunks(const Section *section, const char *path, GBytes *text, Trust trust, Placing *placing,
                    GError **error);
