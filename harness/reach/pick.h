/* Chooses the few workloads that are worth timing for a change. */
#pragma once

#include "harness/reach/count.h"

/* The Reach of each, with its `why`. None if no workload runs a changed line. */
GPtrArray *reach_pick(Arena *arena, const ChangeReach *change);

/* For a change that no workload is known to run: the Reach of a few that do common work. They have no `why`. */
GPtrArray *reach_pick_general(Arena *arena, const ChangeReach *change);
