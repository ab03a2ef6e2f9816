/* What each function costs on the two sides of a row, from their counts or from their profiles. */
#pragma once

#include "harness/analysis/profile.h"

enum { BASELINE, VARIANT, BOTH_SIDES };

/* Costs and calls are those of one execution or transaction. */
typedef struct FunctionCost {
    const char *name; /* without the endings that gcc gives to its clones */
    bool ran[BOTH_SIDES];
    double own[BOTH_SIDES], whole[BOTH_SIDES]; /* the second has its callees' too */
    double calls[BOTH_SIDES];                  /* NAN in a profile */
    GPtrArray *callers;                        /* Caller */

    /* The rest is filled in by costs_attribute(). */
    bool changed; /* by the patch */
    bool leads;   /* the change is spread over its callees, so it is named for them */
    double net;   /* the change of its own cost and of those that it stands for. All add up to the total's change. */
    GPtrArray *stands_for;     /* char: functions whose gain or loss was only a move to or from this one */
    bool moved;                /* some of its own gain or loss stands under another function's name */
    struct FunctionCost *host; /* that has most of its change, if it is inlined; otherwise NULL */
} FunctionCost;

typedef struct {
    FunctionCost *function;
    double cost[BOTH_SIDES]; /* of its calls, with their callees; 0 if it made none */
} Caller;

typedef struct {
    bool counted; /* costs are instructions; otherwise they are milliseconds of CPU time */
    double total[BOTH_SIDES];
    GPtrArray *functions; /* FunctionCost */
    GHashTable *by_name;
} Costs;

/* Both live in the arena. The first is NULL if a trial's call graph cannot be read. */
Costs *costs_of_counts(Arena *arena, const Trial *baseline, const Trial *variant);
Costs *costs_of_profiles(Arena *arena, const Profile *baseline, const Profile *variant);

/* NULL if that function never called this one on either side. */
const Caller *costs_caller(const FunctionCost *function, const FunctionCost *caller);

/* The variant's figure less the baseline's. */
static inline double costs_change(const double *both)
{
    return both[VARIANT] - both[BASELINE];
}
