/* A count as a profile, for a flame graph. */
#pragma once

#include "harness/analysis/profile.h"

/*
 * callgrind knows each function's callers, but no whole stacks. So a function's callees get the same shares of it,
 * whoever has called it. The trial must have a call graph. The profile lives in the arena.
 */
Profile *call_stacks_profile(Arena *arena, const Experiment *experiment, const Trial *trial);
