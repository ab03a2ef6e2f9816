/* Gauss-Jordan pivoting on every row of a symmetric matrix leaves minus its inverse. It uses the lower triangle. */
#include "stats/invert.h"

static void pivot_on(double *matrix, size_t n, size_t k, double *column)
{
    double pivot = matrix[k * n + k];

    for (size_t i = 0; i < n; i++)
        column[i] = i < k ? matrix[k * n + i] : matrix[i * n + k];
    for (size_t i = 0; i < n; i++) {
        double factor = column[i] / pivot, *row = &matrix[i * n];

        /* The tuner's matrices are mostly zeros, so this skips most of the work. */
        if (factor == 0)
            continue;
        for (size_t j = 0; j <= i; j++)
            row[j] -= factor * column[j];
    }
    for (size_t i = 0; i < n; i++)
        matrix[i < k ? k * n + i : i * n + k] = column[i] / pivot;
    matrix[k * n + k] = -1 / pivot;
}

void stats_invert(double *matrix, size_t n, double *scratch)
{
    for (size_t k = 0; k < n; k++)
        pivot_on(matrix, n, k, scratch);
    for (size_t i = 0; i < n; i++)
        for (size_t j = 0; j <= i; j++)
            matrix[j * n + i] = matrix[i * n + j] = -matrix[i * n + j];
}
