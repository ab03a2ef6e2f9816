/* How much of a variant's changed code a workload runs in its timed part. */
#pragma once

#include "harness/model/experiment.h"

typedef struct {
    const char *variant, *workload;
    int changed_lines, run_lines; /* of the lines that have code */
    bool on_base;                 /* they are the base's lines, at the places that the variant changes */
    const char *why;              /* the workload was picked, as a clause; or empty */
} Reach;

/* Adds a copy to the experiment. It replaces one of the same variant and workload, and keeps that one's `why`. */
void reach_record(Experiment *experiment, const Reach *reach);

/* Whether each of the experiment's workloads is known to run none of the variant's changed lines. */
bool reach_is_none(const Experiment *experiment, const Variant *variant);
