/* One pass over the commitfest. All that it learns is in the store, so another pass goes on where this one stopped. */
#pragma once

#include "harness/runner/launch.h"

/*
 * Brings the stored entries with these numbers (int) up to date, or with none all that the source has. After `seconds`,
 * unless that is 0, the rest are left waiting. The caller holds automatic_lock().
 */
bool sweep_run(const Workspace *workspace, Matrix *template, const GArray *numbers, double seconds, GError **error);
