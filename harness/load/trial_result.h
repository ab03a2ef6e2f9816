/* Reads a trial's metrics and probes out of the raw output that an agent returns. */
#pragma once

#include "harness/load/kind.h"

TrialResult trial_result_read(Arena *arena, const Workload *workload, const SideResult *side, const TrialOrder *order);

/* The last lines of a failed step's output and of the server's log, for the caller to free. */
char *trial_result_last_lines(const Logs *logs);
