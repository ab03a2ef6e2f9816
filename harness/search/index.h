/* Which candidates run which lines of a base. It is counted once, and serves every patch on that base. */
#pragma once

#include "harness/search/dense.h"

typedef struct {
    GPtrArray *seeds;    /* Candidate: those that run the changed code most, or else the changed functions */
    const char *catalog; /* as calls.h has it */
    int candidates;      /* in the whole index */
} Indexed;

bool index_look_up(const SearchSubject *subject, Indexed *indexed, GError **error);
