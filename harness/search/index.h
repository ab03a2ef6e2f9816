/* Which candidates run which lines of a base. It is counted once, and serves every patch on that base. */
#pragma once

#include "harness/search/dense.h"

typedef struct {
    GPtrArray *seeds;    /* Candidate: those that run the changed code most, or else the changed functions */
    const char *catalog; /* as calls.h has it */
    GHashTable *run;     /* "PATH:LINE" for each changed line of the subject's base that a candidate is known to run */
} Indexed;

bool index_look_up(const SearchSubject *subject, Indexed *indexed, GError **error);

/* Whether a candidate is known to run this changed line of the subject's base. */
bool index_runs(const Indexed *indexed, const ChangedLine *line);
