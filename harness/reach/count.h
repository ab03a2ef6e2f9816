/* How often workloads run the code that a change touches. docs/reach.md gives the method. */
#pragma once

#include "harness/model/reach.h"
#include "harness/reach/coverage.h"
#include "harness/source/changed.h"

typedef struct {
    const ChangedFile *file;
    int number;
} ChangedLine;

/* Rates are a second's on the coverage build, and so only rank workloads. */
typedef struct {
    Reach reach;
    const Workload *workload;
    double *runs;         /* for each ChangedLine: in one execution, or in one second of a loop */
    double rate;          /* of all changed lines together */
    double function_rate; /* of all lines of the changed functions */
} WorkloadReach;

/* The caller sets the first two. */
typedef struct {
    const char *variant;
    const ChangedCode *code;
    GPtrArray *lines;     /* ChangedLine */
    GPtrArray *workloads; /* WorkloadReach, the highest rate first */
    bool all_counted;     /* those lines stand for all that it changes, apart from comments, documents and tests */
} ChangeReach;

/* The names of the library's workloads that do common work, until a NULL. */
extern const char *const reach_general[];

/*
 * Fills in each ChangeReach from a coverage build of one of the matrix's variants, whose lines the changes must be in.
 * `on_base` says that this is the variant without the changes. The build and each workload's counts are cached.
 */
bool reach_count(Arena *arena, const Matrix *matrix, const Covered *counted, bool on_base, const GPtrArray *changes,
                 const Notifier *notifier, GError **error);

/* The ChangedLines of the code, by a table of lines that says which have code. `all_counted` is as in a ChangeReach. */
GPtrArray *reach_changed_lines(Arena *arena, const ChangedCode *code, const char *table, bool *all_counted);
