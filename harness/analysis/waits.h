/* Which wait events grew and which shrank. */
#pragma once

#include "harness/analysis/comparison.h"

/* Figures are the mean number of sessions in the event. A change is a difference, since many are zero on one side. */
typedef struct {
    const Cell *cell;
    const Variant *variant;
    const char *event;
    double baseline_mean, variant_mean;
    StatsInterval change;
    bool clear; /* the interval excludes zero, and the change is at least 1% of the clients */
} WaitChange;

/* Appends a comparison's WaitChanges, the largest growth first. Events that are rare on both sides are left out. */
void waits_compare(Arena *arena, const TrialIndex *index, const Comparison *comparison, GPtrArray *changes);
