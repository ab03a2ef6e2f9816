/* The credentials of URLs in a matrix that is shown. A URL in SQL is data, and hiding it would change what is run. */
#pragma once

#include "harness/matrix/node.h"

/* Leaves them out of all but the SQL and its variables. Returns whether there were any. */
bool matrix_hide_credentials(Arena *arena, Node *document);

/* Whether a workload's SQL or a variable has a URL with a user and a password. */
bool matrix_sql_has_password(const Matrix *matrix);
