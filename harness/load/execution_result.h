/* The figures of a trial that is timed by its executions. */
#pragma once

#include "harness/load/kind.h"

/* As WorkEngine.read: the trial's metrics, probes, results and plan. */
bool execution_result_read(Arena *arena, const Load *load, const SideResult *side, TrialResult *result);

/* How a trial's first execution did more than those that were measured, as a clause; or NULL. It lives in the arena. */
const char *execution_result_used_up(Arena *arena, const Trial *trial);

/* Whether that is more than cold caches can explain: the later executions had no rows, or wrote next to nothing. */
bool execution_result_left_nothing(const Trial *trial);
