/* Work that changes its own data so much that a trial does not measure what was meant. */
#pragma once

#include "harness/analysis/comparison.h"

/* Whether the first execution on either side did the work, and left nothing for those that were timed. */
bool wear_used_up(const TrialIndex *index, const Comparison *row);

/*
 * Whether the work gets far slower within the trials of both sides, as when it reads a table that it fills. Any change
 * then comes out too small: in a loop the faster side meets more data, and in executions the growth outweighs the rest.
 */
bool wear_slows_down(const TrialIndex *index, const Comparison *row);
