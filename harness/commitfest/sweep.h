/* One pass over the commitfest. All that it learns is in the store, so another pass goes on where this one stopped. */
#pragma once

#include "harness/commitfest/board.h"

typedef struct {
    const GArray *numbers; /* int: the entries to bring up to date; none stands for all that the source has */
    double seconds;        /* after so many, the rest are left waiting; 0 for no limit */
    const char *dashboard; /* a folder that is kept up to date meanwhile; may be NULL */
} SweepOptions;

/* Returns what is known of all stored entries, in the workspace's arena. The caller holds automatic_lock(). */
const Board *sweep_run(const Workspace *workspace, Matrix *template, const SweepOptions *options, GError **error);
