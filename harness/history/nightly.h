/* One run of nightly: first what was left undone, then a new night for each matrix that has changed. */
#pragma once

#include "harness/history/watch.h"

/*
 * Fills in each Watch's outcome. The caller holds automatic_lock(). Work stops after `seconds`, unless that is 0, and
 * at an interrupt. The next run resumes what is left.
 */
void nightly_run(const Workspace *workspace, const GPtrArray *watches, double seconds);
