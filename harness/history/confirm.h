/*
 * From a night's change points to findings. The commits on both sides of a change are measured again, in the same fresh
 * blocks on the host as it is today, so neither chance nor a change of the host is blamed on a commit.
 */
#pragma once

#include "harness/history/automatic.h"

/*
 * Judges the losses beyond the margin that this night showed, and stores a Finding for each that it measures. These are
 * added to `raised`. It may be repeated, and then does only what was left undone.
 */
bool confirm_night(const Workspace *workspace, const Experiment *night, GPtrArray *raised, GError **error);
