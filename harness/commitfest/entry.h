/* One commitfest entry, from its picked workloads to an outcome that may be shown. */
#pragma once

#include "harness/runner/launch.h"
#include "harness/store/notes.h"

/* In the dashboard's order. Those up to OUTCOME_SLOWER are regressions. */
typedef enum {
    OUTCOME_WRONG,
    OUTCOME_CRASHES,
    OUTCOME_HANGS,
    OUTCOME_SLOWER,
    OUTCOME_FASTER,
    OUTCOME_UNCLEAR,
    OUTCOME_SAME,
    OUTCOME_FAILS,
    OUTCOME_UNBUILT,
    OUTCOME_UNREACHED,
    OUTCOME_CONFLICTS,
    OUTCOME_NO_CODE,
    OUTCOME_WAITING,
} Outcome;

/* Ends with NULL. */
extern const char *const outcome_names[];

/*
 * Measures an entry, and measures it again on fresh builds if that found anything. Sets its outcome, detail and
 * experiment. It fails only for what is not the entry's fault, such as an interrupt, a lost host or a broken base.
 */
bool entry_measure(const Workspace *workspace, const Matrix *template, const GPtrArray *picked, StoredEntry *entry,
                   GError **error);
