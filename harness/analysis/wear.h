/* Work that changes its own data so much that a trial does not measure what was meant. */
#pragma once

#include "harness/analysis/comparison.h"

/* Whether the first execution on either side did the work, and left nothing for those that were timed. */
bool wear_used_up(const TrialIndex *index, const Comparison *row);

/*
 * Whether a loop's rate falls steeply within the trials of both sides, as when it reads a table that it fills. The
 * faster side then meets more data, and so any change comes out too small.
 */
bool wear_slows_down(const TrialIndex *index, const Comparison *row);
