/* Guesses at how long builds take. An `expected` has, for each variant, how a host would build it just now. */
#pragma once

#include "harness/model/experiment.h"

/* In seconds: a build from scratch, and one in a warm tree. */
typedef struct {
    double cold, warm;
} BuildTimes;

/* For a machine with so many threads, and by what the host has shown in this experiment. The host may be NULL. */
BuildTimes build_time_guess(const Experiment *experiment, const char *host, int threads);

double build_time_of(BuildTimes times, BuildStatus status);

/* Of all variants, where one that is built warms the tree for the rest. A NULL `expected` is an empty cache. */
double build_time_total(const Experiment *experiment, BuildTimes times, const BuildStatus *expected);

/* Brings `expected` up to date after this variant was built. */
void build_time_note_built(const Experiment *experiment, const Variant *built, BuildStatus *expected);
