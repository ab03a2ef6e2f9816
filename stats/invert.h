/* The little linear algebra that least squares needs. */
#pragma once

#include <stddef.h>

/* Inverts a symmetric, positive definite n by n matrix in place. scratch has room for n numbers. */
void stats_invert(double *matrix, size_t n, double *scratch);
