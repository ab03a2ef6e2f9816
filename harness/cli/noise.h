/* What `plan` knows of a host from `calibrate`. */
#pragma once

#include "harness/analysis/calibration.h"
#include "harness/cli/command.h"

typedef struct {
    const Host *host;
    const Workload *workload;
    const Experiment *calibration;
    const CellNoise *cell; /* the noisiest with this load */
} KnownNoise;

/* A KnownNoise for each host and workload that has one: from the newest calibration of that address, load and metric.
 */
GPtrArray *noise_known(const Call *call, const Matrix *matrix, GError **error);
