/* The query whose rows a FETCH or an EXECUTE returns. */
#pragma once

#include "harness/load/sql_text.h"

/*
 * `earlier` has the SqlStatements that the session runs before this one. A FETCH of some rows becomes a query with a
 * LIMIT and an OFFSET. Returns the statement's own text if it is of another kind, or if its query is not among those.
 */
const char *sql_source(Arena *arena, const GPtrArray *earlier, const SqlStatement *statement);
