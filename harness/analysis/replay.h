/* A search of a grid that was measured before: the tuner is given recorded values in place of new trials. */
#pragma once

#include "harness/analysis/tuning.h"
#include "tuner/replay.h"

/*
 * `axes` are Constants, and `machines` has a Machine for each host of the rows. ERROR_INPUT if the budget is too small.
 */
Tuning *replay_tuning(Arena *arena, TunerPlan plan, const GPtrArray *axes, const GPtrArray *machines, Metric metric,
                      const TunerRow *rows, size_t n_rows, GError **error);
