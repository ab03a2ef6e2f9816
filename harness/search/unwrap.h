/*
 * Many tests pass a query to a function that runs EXPLAIN on it, and returns a part of the plan. A new plan would look
 * like a wrong result there, so the search takes the query itself.
 */
#pragma once

#include "harness/base/arena.h"

/*
 * `made` (char) are the steps that the statement needs. If one of them makes such a function, this returns an EXPLAIN
 * of the query, or NULL if the statement passes none. Any other statement is returned as it is.
 */
const char *unwrap_query(Arena *arena, const char *statement, const GPtrArray *made);
