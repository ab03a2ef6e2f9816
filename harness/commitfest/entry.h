/* One commitfest entry, from its changed lines to an outcome that may be shown. */
#pragma once

#include "harness/commitfest/outcome.h"
#include "harness/reach/count.h"
#include "harness/runner/launch.h"

/* An entry on the sweep's base. The ChangeReach comes first, since reach_count() takes a list of those. */
typedef struct {
    ChangeReach change;
    int number;
    const char *tree; /* the base with the entry's changes */
} Entry;

typedef struct {
    Outcome outcome;
    const char *detail;
    const char *experiment; /* whose report stands for it; may be NULL */
    bool measured;          /* it comes from trials. Any other outcome may be the base's as much as the entry's. */
} Verdict;

/*
 * Builds an entry and measures it, and measures it again on fresh builds if that found anything. It fails only for what
 * is not the entry's fault, such as an interrupt, a lost host or a broken base. The texts live in the workspace's
 * arena.
 */
bool entry_judge(const Workspace *workspace, const Matrix *template, const Entry *entry, Verdict *verdict,
                 GError **error);
