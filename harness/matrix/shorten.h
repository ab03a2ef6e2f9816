/* The shortest way to write a matrix, as a file or as the flags of a command. */
#pragma once

#include "harness/matrix/node.h"
#include "harness/model/experiment.h"

/* Takes the defaults out of the matrix's document, or a copy of it, and writes each thing in its shortest form. */
void matrix_shorten(Arena *arena, const Matrix *matrix, Node *document);

/* Whether a workload has this key, and the matrix itself has not. */
bool matrix_is_workload_key(const char *key);
