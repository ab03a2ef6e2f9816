/* All that an experiment's trials show. Nothing here is stored: each report computes it anew. */
#pragma once
/* Circle of includes: analysis_new() calls gaps.h, suites.h and validity.h, which read the Analysis made so far. */

#include "harness/analysis/answers.h"
#include "harness/analysis/comparison.h"
#include "harness/analysis/profile.h"
#include "harness/analysis/waits.h"

typedef struct {
    const char *check; /* a stable name, for scripts */
    const char *text;
    const char *remedy; /* may be NULL */
} Warning;

/* The trials of a variant in a cell that ended in one way. */
typedef struct {
    const Cell *cell;
    const Variant *variant;
    TrialStatus status;
    const char *error; /* the latest's */
    int count;
} Failure;

typedef enum {
    GAP_OTHER,
    GAP_UNFINISHED,      /* "pgjoust resume" may close it */
    GAP_FEW_RUNS,        /* "pgjoust extend" may */
    GAP_UNMEASURED_CODE, /* changed code is not compiled, or not run */
} GapKind;

/* Something that failed, or was not measured as asked. */
typedef struct {
    const Variant *variant; /* NULL if it may concern any */
    GapKind kind;
    const char *text; /* a clause, without a full stop */
} Gap;

/* One variant over all hosts, workloads and client counts. */
typedef struct {
    const Variant *variant;
    int cells;
    int verdicts[4];           /* by StatsVerdict */
    int slight[4];             /* of those, the faster and slower rows whose change is inside the margin */
    const Comparison *best[4]; /* the largest change with that verdict */
    double loss_bound;         /* a worse loss is ruled out in every cell at once; NAN if none is */
    double table_loss;         /* the worst end of any cell's interval, as a loss */
    bool regresses;            /* a "slower" cell's change is beyond the margin */
} Overview;

/* The lists keep the matrix's order: host, workload, variant, clients. */
typedef struct {
    Arena *arena;
    const Experiment *experiment;
    const TrialIndex *index;
    Metric metric;
    GPtrArray *cells;       /* Cell */
    GPtrArray *comparisons; /* Comparison, in the verdicts' metric */
    GPtrArray *others;      /* Comparison, in every other metric that was measured. Each has its own 95%. */
    GPtrArray *overviews, *parts, *waits, *profiles; /* Overview, PartEffect, WaitChange, Profile */
    GPtrArray *differences;                          /* Difference */
    GPtrArray *suites;                               /* SuiteMean */
    GPtrArray *searches;                             /* SearchFinding */
    GPtrArray *unread_settings;                      /* char */
    GPtrArray *failures, *gaps, *warnings;           /* Failure, Gap, Warning */
} Analysis;

/* It lives in the arena, and borrows the experiment. */
Analysis *analysis_new(Arena *arena, const Experiment *experiment, Metric metric);

/* Such as "tpcb on icelake"; with `clients`, "tpcb on icelake, 8 clients". What tells no rows apart is left out. */
const char *analysis_place(const Analysis *analysis, const Cell *cell, bool clients);

/* The metric of a cell's verdicts. */
Metric analysis_metric(const Analysis *analysis, const Cell *cell);

/* Whether the row is faster or slower, but by no more than the margin. */
bool analysis_is_slight(const Analysis *analysis, const Comparison *row);

/* Whether two cells have one host and workload, and so one table. */
bool cells_share_table(const Cell *a, const Cell *b);
