/* One run of nightly: first what was left undone, then a new night for each matrix that has changed. */
#pragma once

#include "harness/history/watch.h"

/*
 * Fills in what became of each Watch. The caller holds automatic_lock(). Work stops after `seconds`, unless
 * that is 0, and at an interrupt; either leaves it to be taken up by the next run.
 */
void nightly_run(const Workspace *workspace, const GPtrArray *watches, double seconds);
