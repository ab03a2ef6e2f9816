/* Searches the range of a user's own variable for its worst and its best value, and for where the sides cross. */
#pragma once

#include "harness/runner/launch.h"

/*
 * In each statement with a range, leaves only the values that are worth timing, and says in its "about" what the counts
 * show. Any other workload keeps a row for each of the range's usual values.
 */
bool range_choose(const Workspace *workspace, Design *design, GError **error);
