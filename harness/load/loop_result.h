/* The figures of a trial that is a loop of transactions. */
#pragma once

#include "harness/load/kind.h"

/* As WorkEngine.read. */
bool loop_result_read(Arena *arena, const Load *load, const SideResult *side, TrialResult *result);
