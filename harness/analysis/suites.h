/* The geometric mean of a suite's rows. docs/statistics.md gives the method. */
#pragma once
/* Circle of includes: analysis_new() calls this, which reads the Analysis made so far. */

#include "harness/analysis/analysis.h"

typedef struct {
    const Workload *workload; /* of its first row */
    int rows, counted;        /* all its rows, and those that are in the mean */
    Comparison mean;          /* its `cell` is the first row's, and its `n` the blocks that all those have */
} SuiteMean;

/* Fills in the analysis's `suites`, once its rows have their verdicts. */
void suites_compare(Analysis *analysis);
