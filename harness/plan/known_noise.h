/* What `plan` knows of a host from `calibrate`. */
#pragma once

#include "harness/analysis/calibration.h"
#include "harness/store/store.h"

typedef struct {
    const Host *host;
    const Workload *workload;
    const Experiment *calibration;
    const CellNoise *cell; /* the noisiest with this load */
} KnownNoise;

/* A KnownNoise for each host and workload that has one, from the newest calibration of its address, load, metric and
 * use of turns. */
GPtrArray *known_noises(Arena *arena, Store *store, const Matrix *matrix, GError **error);
