/* The credentials of URLs in a matrix that is shown. */
#pragma once

#include "harness/matrix/node.h"

/* Leaves them out; of SQL and its variables, only the passwords. Returns whether there were any. */
bool matrix_hide_credentials(Arena *arena, Node *document);
