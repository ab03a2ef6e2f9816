/* The reach of an experiment's variants, each against its baseline. */
#pragma once

#include "harness/reach/count.h"
#include "harness/runner/launch.h"

/*
 * A ChangeReach for each compared variant. If the matrix is to pick its workloads, the baseline's lines are counted.
 * Otherwise the variant's own are, and the store remembers the answer.
 */
GPtrArray *reach_find(const Workspace *workspace, const Experiment *experiment, Source *source, GError **error);

/*
 * Records in a new experiment what the store knows of its reach. If the matrix says "reach", it first finds that out.
 */
bool reach_recall(const Workspace *workspace, Experiment *experiment, Source *source, GError **error);
