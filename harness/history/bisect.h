/* Finds the commit behind a change, in either direction. docs/nightly.md gives the method. */
#pragma once

#include "harness/analysis/comparison.h"
#include "harness/history/automatic.h"

typedef struct {
    Design design;
    const Experiment *night; /* that showed the change; NULL if the design is from a matrix file */
    const char *variant;     /* which is put on each commit */
    const Cell *cell;        /* one of the night's; NULL for the one in which the ends differ most clearly */
    const char *good, *bad;  /* revisions */
    int max_blocks;          /* of each step; 0 for the default */
    const char *salt;        /* a bisection with another uses none of this one's experiments */
} BisectRequest;

/* STEP_SAME is only for the first step, and those after it only for the last. */
typedef enum {
    STEP_GOOD,
    STEP_BAD,
    STEP_UNCLEAR,
    STEP_SKIPPED,
    STEP_SAME,
    STEP_GUILTY,
    STEP_RANGE,
    STEP_UNCONFIRMED
} StepResult;

extern const char *const step_result_names[];

typedef struct {
    const Commit *commit, *against;
    const char *experiment; /* NULL if none was started */
    Comparison comparison;  /* n is 0 if it was not measured */
    StepResult result;
    const char *note; /* why it was skipped */
} BisectStep;

typedef enum {
    BISECT_FOUND,
    BISECT_NO_CHANGE,   /* the ends are not shown to differ */
    BISECT_UNCLEAR,     /* a step stayed unclear */
    BISECT_SKIPPED,     /* the commits that are left cannot be measured */
    BISECT_UNCONFIRMED, /* the commit is not shown to differ from its parent */
} BisectOutcome;

typedef struct {
    BisectOutcome outcome;
    const GPtrArray *commits; /* Commit, the oldest first */
    int good, bad;            /* the change came after the first of these, and no later than the second */
    GPtrArray *steps;         /* BisectStep; the first compares the ends */
} Bisection;

/*
 * These complete a request: one that has `good`, from a matrix file's design; or else from a history's change points.
 */
bool bisect_from_design(const Design *design, BisectRequest *request, GError **error);
bool bisect_from_history(const Workspace *workspace, const char *name, BisectRequest *request, GError **error);

/* Fails only if the work itself does: that it cannot tell is an outcome. */
Bisection *bisect_run(const Workspace *workspace, const BisectRequest *request, GError **error);
