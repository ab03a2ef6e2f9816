/* Command-line flags. One that sets a key of the matrix is described in that key's row of fields.c. */
#pragma once

#include "harness/base/arena.h"

/* Where a flag's key is. These are bits, so that several can be selected. */
typedef enum {
    FLAG_OF_MATRIX = 1, /* anywhere but in the sections below */
    FLAG_OF_SOURCE = 2,
    FLAG_OF_BLOCKS = 4,
    FLAG_OF_TUNE = 8,
    FLAG_OF_WORKLOADS = 16, /* in every workload */
    FLAG_OF_VARIANT = 32,   /* in the variant that has the change */
} FlagScope;

typedef struct {
    const char *name;
    const char *value; /* what it takes; NULL for a switch */
    const char *help;
    const char *choices;   /* for completion, with spaces between; may be NULL */
    const char *separator; /* at which a value is cut into a list; may be NULL */
    bool repeats;
    char letter; /* its short form, or 0 */

    /* matrix_flags() sets these. They are zero for a flag that has no key. */
    FlagScope scope;
    const char *key; /* such as "blocks.max"; a workload's or a variant's starts from that */
    bool is_path, is_sql;
} Flag;

/* The Flags of all keys that have one. A row that gives no name, help or choices takes its key's. */
GPtrArray *matrix_flags(Arena *arena);

/*
 * Those of the Flags that are in these scopes; 0 selects all. `order` has names with spaces between them, and "*" at
 * the place of the flags that it does not name.
 */
GPtrArray *flags_select(Arena *arena, const GPtrArray *flags, unsigned scopes, const char *order);
