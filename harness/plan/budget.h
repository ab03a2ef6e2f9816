/* Internal: what a host has spent, and how many trials the budget still pays for. */
#pragma once

#include "harness/matrix/matrix.h"
#include "harness/model/experiment.h"

/* A quick build is an incremental one. */
typedef struct {
    int trials, builds, quick_builds;
    double trial_seconds, build_seconds, quick_build_seconds, longest_build_seconds;
} Spent;

Spent budget_spent(const Experiment *experiment, const char *host);

/* The mean so far, or else a guess. */
double budget_quick_build_seconds(Spent spent);

Budget budget_of(const Experiment *experiment);

/* The trials that the budget allows in all. Time is the machines' time, builds included, shared among a pool. */
int budget_allowance(const Experiment *experiment, const Host *host);

/* A guess at the same for any host, before anything has run. */
int budget_first_allowance(const Experiment *experiment);
