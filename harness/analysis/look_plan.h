/* The block counts at which a cell is judged. They are fixed before the blocks that they judge are measured. */
#pragma once

#include "harness/model/experiment.h"
#include "stats/looks.h"

/* A cell stops once each interval is within this on either side, or within a third of the change. */
#define DEFAULT_PRECISION 0.01

typedef struct {
    StatsLooks looks; /* in blocks after `after` */
    int after;        /* a plan that kept no spare looks is extended by a new one, which leaves out its blocks */
    int limit;        /* the most blocks that the cell may get, `after` included */
    double precision; /* that the user asked for, or 0 */
    bool extended;
    int trials; /* if not 0, the extension's budget: the most that the cell's host may have in all */
} LookPlan;

/* As the experiment began. With a NULL cell, that of a cell whose trials are as short as the matrix allows. */
LookPlan look_plan_first(const Experiment *experiment, const Cell *cell);

/* With the cell's latest extension, if it has one. */
LookPlan look_plan(const Experiment *experiment, const Cell *cell);

/* The blocks in all at the first look after so many, or 0 if the plan has none within its limit. */
int look_plan_next(const LookPlan *plan, int blocks);

/* The plan that goes on from a cell's blocks, for three more looks or to the end of those that were planned. */
LookPlan look_plan_extend(const Experiment *experiment, const Cell *cell, int blocks);

/* Adds the decision that makes look_plan() return this. */
void look_plan_decide(Experiment *experiment, const Cell *cell, const LookPlan *plan);
