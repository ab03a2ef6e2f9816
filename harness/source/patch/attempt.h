/* One try at applying a parsed series to one tree. */
#pragma once

#include "harness/source/git/internal.h"
#include "harness/source/patch/place.h"

typedef struct {
    /* Set by the caller. */
    Source *source;
    Arena *arena;
    bool may_merge;
    const char *named_base; /* the tree that the series says it was made from, or NULL */

    GPtrArray *notes, *warnings; /* char: to be shown if the result is used */
    const char *failed_path;     /* the file that did not fit; NULL if the failure was of another kind */
    Misfit misfit;
} Attempt;

/* The tree after the patches (Patch). */
const char *attempt_series(Attempt *attempt, const char *tree, const GPtrArray *patches, GError **error);

/* Remembers each file as the patches' author had it after a patch, since a later patch may have been made from that. */
typedef struct {
    Attempt *attempt;
    GHashTable *by_path; /* GBytes */
} Ancestry;

/* A file's contents after a section, for the caller to free. */
GBytes *change_content(Ancestry *ancestry, const Section *section, const char *path, GBytes *old, GError **error);
