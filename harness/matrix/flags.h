/* Command-line flags. One that sets a key of the matrix is described in that key's row of fields.c. */
#pragma once

#include "harness/base/arena.h"
#include "harness/matrix/fields.h"

/* The Flags of all keys that have one. A row that gives no name, help or choices takes its key's. */
GPtrArray *matrix_flags(Arena *arena);

/*
 * Those of the Flags that are in these scopes; 0 selects all. `order` has names with spaces between them, and "*" at
 * the place of the flags that it does not name.
 */
GPtrArray *flags_select(Arena *arena, const GPtrArray *flags, unsigned scopes, const char *order);
