/* Reads the entries' branches, and finds which stored outcomes no longer hold. */
#pragma once

#include "harness/commitfest/entry.h"
#include "harness/store/notes.h"

/* An entry that is stored as waiting. The Entry comes first, for reach_count(). */
typedef struct {
    Entry entry;
    StoredEntry stored;
    const char *fingerprint; /* of its changes and of the matrix */
    double tried_at;         /* when a sweep last worked on these same changes; 0 if none has */
} Pending;

typedef struct {
    const Workspace *workspace;
    const Matrix *template;
    Source *source;
    Revision base;
} Listing;

/*
 * Looks at the entries with these numbers (int), or with none at all that the source has. Stores the outcomes that need
 * no build. Returns the other entries whose outcome is out of date, as Pendings.
 */
GPtrArray *listing_update(const Listing *listing, const GArray *numbers, GError **error);

/* What to store of a pending entry that has been tried just now. It may still be waiting. */
StoredEntry listing_result(Arena *arena, const Pending *pending, const Verdict *verdict);
