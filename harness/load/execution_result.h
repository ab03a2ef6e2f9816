/* The figures of a trial that is timed by its executions. */
#pragma once

#include "harness/model/experiment.h"
#include "harness/protocol/message.h"

/* Fills in the trial's metrics, probes, answer and plan. False if the result has no execution. */
bool execution_result_read(Arena *arena, const Workload *workload, const Message *result, Trial *trial);

/* How a trial's first execution did more than those that were measured, as a clause; or NULL. It lives in the arena. */
const char *execution_result_used_up(Arena *arena, const Trial *trial);
