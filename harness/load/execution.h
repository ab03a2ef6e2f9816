/* The actions of a whole workload: they go into a request, and explain a result that names one as failed. */
#pragma once

#include "harness/load/action.h"
#include "harness/protocol/message.h"

/* All of a workload's actions (Action). Empty for a loop of transactions that has no replica. */
GPtrArray *actions_of(Arena *arena, const Load *load);

/* Adds those to an instance's request, with the settings that a replica needs beyond the request's own. */
void actions_request(Message *request, const Load *load);

/* What failed, as psql would print it, or NULL if the result names no action. `origin` gets where the user wrote it. */
const char *actions_failure(Arena *arena, const Load *load, const Message *result, const char **origin);
