/* The sender's files that a workload's SQL or command names. The mail cannot rename them, since SQL stays as it is. */
#pragma once

#include "harness/model/matrix.h"

/* Each absolute path (char), once. The system's own, such as /dev/null, are left out. */
GPtrArray *sql_paths_find(Arena *arena, const Matrix *matrix);
