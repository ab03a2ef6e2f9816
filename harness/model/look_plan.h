/*
 * The block counts at which a cell is judged, and the error that each look may spend. A plan is fixed before the blocks
 * that it judges are measured, and is stored. Only a new plan depends on today's defaults.
 */
#pragma once

#include "harness/model/experiment.h"
#include "stats/looks.h"

/* A cell stops once each interval is within this on either side, or is narrow beside its change. */
#define DEFAULT_PRECISION 0.01
#define ENTRY_PRECISION 0.02 /* where hundreds of patches share the machine */

/* So many blocks mostly settle a count that one does not. */
#define FEW_COUNTED_BLOCKS 3

typedef struct LookPlan {
    int number;                     /* 0 for a cell's first plan, and n for one from the experiment's nth "extend" */
    StatsLooks looks;               /* in blocks after `after` */
    double shares[STATS_MAX_LOOKS]; /* of the error budget, by look */
    int after;        /* a plan without spare looks is followed by a new one, which leaves out its blocks */
    int limit;        /* the most blocks that the cell may get, `after` included */
    double precision; /* that "extend" was asked for, or 0 for the matrix's */
    int trials;       /* the budget of "extend": the most that the cell's host may have in all, or 0 */
} LookPlan;

/* Gives a plan these looks, each with its share. */
void look_plan_set_looks(LookPlan *plan, StatsLooks looks);

/* A first plan, in the experiment's arena. Long trials may get fewer blocks. */
const LookPlan *look_plan_new(const Experiment *experiment, bool long_trials);

/* The cell's latest plan. NULL for other tools' results. */
const LookPlan *look_plan(const Cell *cell);

/* The plan that "extend" last gave to a cell of this host, or NULL. */
const LookPlan *look_plan_extended(const Experiment *experiment, const char *host);

/* The level of each interval at a look, in a table of so many comparisons. */
double look_plan_level(const LookPlan *plan, int look, int comparisons);

/* The blocks in all at the first look after so many, or 0 if the plan has none within its limit. */
int look_plan_next(const LookPlan *plan, int blocks);
