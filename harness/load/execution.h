/* The actions of a whole workload: they go into a request, and explain a result that names one as failed. */
#pragma once

#include "harness/load/action.h"

/* A loop of transactions has none, unless it has a replica. */
void actions_request(Arena *arena, const Load *load, SideRequest *side);

/* What failed, as psql would print it, or NULL if that was no action. `origin` gets where the user wrote it. */
const char *actions_failure(Arena *arena, const Load *load, const ActionFailure *failure, const char **origin);
