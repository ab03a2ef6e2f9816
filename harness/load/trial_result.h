/* Reads a trial's metrics and probes out of the raw output that an agent returns. */
#pragma once

#include "harness/load/driver.h"
#include "harness/protocol/message.h"

/* It lives in the arena, and borrows from the result. */
typedef struct {
    Trial trial;         /* without its place and its end */
    GPtrArray *outputs;  /* Pair */
    GPtrArray *progress; /* ProgressPoint */
} TrialResult;

TrialResult trial_result_read(Arena *arena, const Workload *workload, const Message *result, const Cell *cell);

/* The last lines of a failed step's output and of the server's log, for the caller to free. */
char *trial_result_last_lines(const Message *result);
