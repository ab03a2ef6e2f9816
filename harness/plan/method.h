/* Chooses how a cell is measured. docs/statistics.md has the measurements behind each rule. */
#pragma once

#include "harness/load/trial_result.h"
#include "harness/model/method.h"

/* What short runs of a cell's variants, each by itself, have shown. Start from {0}. */
typedef struct {
    int runs;              /* that gave a result */
    double latency;        /* in seconds */
    double around;         /* the seconds of a whole run, with its start and its untimed work */
    double wal_rate;       /* bytes a second */
    double disk_read_rate; /* bytes a second */
    double sleeping;       /* the share of the sessions that were in pg_sleep() */
    double settling;       /* the seconds until the rate was steady */
    bool unpadded;         /* a padded server could not be linked in time */
    double data_mb;        /* one copy of the data */
    double room_mb;        /* on the disk, for such copies */
} Pilot;

/* Whether a pilot could change the choice. */
bool method_needs_pilot(const Experiment *experiment, const Cell *cell, const GPtrArray *facts);

/* How to run the pilot. */
Method method_for_pilot(const Experiment *experiment, const Cell *cell, const GPtrArray *facts);

/* How to run a trial under perf. */
Method method_for_profile(const Experiment *experiment, const Cell *cell);

void pilot_add(Pilot *pilot, const Cell *cell, const TrialResult *result);

/* For blocks of at most so many variants. */
Method method_choose(const Experiment *experiment, const Cell *cell, const GPtrArray *facts, int variants,
                     const Pilot *pilot);

/* The seconds that a trial will be under load, as far as the matrix tells: the least, or what is likely. */
double method_guess_seconds(const Matrix *matrix, bool least);
