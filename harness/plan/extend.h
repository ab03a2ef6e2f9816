/* Gives a finished comparison more blocks, in a way that keeps its intervals valid. */
#pragma once

#include "harness/base/error.h"
#include "harness/matrix/matrix.h"
#include "harness/model/experiment.h"

typedef struct {
    double precision; /* 0 for the experiment's own */
    Budget budget;    /* for each host */
} ExtendRequest;

/* Gives a new plan of looks to each cell that is unclear or too wide. Returns how many, or -1. */
int extend_cells(Experiment *experiment, const ExtendRequest *request, GError **error);
