/* Why one row changed, from the runs that were made apart from its measurements. */
#pragma once

#include "harness/analysis/analysis.h"
#include "harness/analysis/plan_nodes.h"

/* Something other than instructions that changed together with the time. */
typedef struct {
    const char *what; /* such as "system time" */
    const char *unit; /* after the second value; may be empty */
    double values[BOTH_SIDES];
} OtherCause;

typedef struct {
    const Comparison *row;
    const Trial *counts[BOTH_SIDES], *traces[BOTH_SIDES]; /* each pair is NULL unless both sides have one */
    const Trial *failed;                                  /* one of the row's further runs, or NULL */
    const Costs *costs; /* from the counts, or failing those from profiles; NULL without either */
    double work_change; /* of the costs' total; NAN without them */
    bool accounted;     /* that change accounts for the row's */
    bool patch_unseen;  /* the patch changes functions, and none is among the costs */
    GPtrArray *causes;  /* FunctionCost, as costs_causes() has them; empty if the total has hardly changed */
    GPtrArray *nodes;   /* NodeChange */
    GPtrArray *others;  /* OtherCause; only where instructions do not account for a change in time */
} Explanation;

/* It lives in the analysis' arena. */
Explanation *explanation_new(const Analysis *analysis, const Comparison *row);

/*
 * The row (Comparison) of this host, or with NULL of any, that is shown to have changed and did so most, if there is
 * one. After a search, that is one for a loss and one for a gain.
 */
GPtrArray *explanation_largest_changes(const Analysis *analysis, const char *host);

/* Whether there are blocks that say why the row changed, done or not. */
bool explanation_is_planned(const Experiment *experiment, const Comparison *row);

/* An Explanation for each such row, of those that have runs to explain them. */
GPtrArray *explanations_for_report(const Analysis *analysis);

/* The mean milliseconds of an execution that a traced statement spent in each wait event (OtherCause). */
GPtrArray *explanation_waits(const Analysis *analysis, const Comparison *row);
