/* From an agent's raw result to a trial. */
#pragma once

#include "harness/model/experiment.h"
#include "harness/protocol/message.h"

/* It lives in the arena, and borrows from the result. */
typedef struct {
    Trial trial;         /* without its place and its end */
    GPtrArray *outputs;  /* Pair */
    GPtrArray *progress; /* ProgressPoint */
} Harvest;

Harvest harvest(Arena *arena, const Message *result, const Cell *cell);

/* The last words of a failed step and of the server, for the caller to free. */
char *harvest_last_lines(const Message *result);
