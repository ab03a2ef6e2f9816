/* The shapes that are built into the program: those of matrices/search, and the statements of the library. */
#pragma once

#include "harness/search/shape.h"

typedef struct {
    GPtrArray *shapes;       /* Shape */
    GPtrArray *common;       /* Variable: those that any shape may use, and then the types */
    GPtrArray *types;        /* Variable: the values of a type, under its name in the catalog */
    GPtrArray *from_library; /* char: the workloads whose statements are shapes */
} Written;

Written written_read(Arena *arena);
