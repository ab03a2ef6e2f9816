/* Plays the runner's part on simulated hosts, for the benchmark and the tuner's tests. */
#pragma once

#include "stats/random.h"
#include "tuner/result.h"

/* One trial's value. NAN is a crash, which drops the point. */
typedef double RigMeasure(void *host, int point, int cell);

/* Used in place, since search points into it. */
typedef struct {
    TunerSearch search;
    RigMeasure *measure;
    void *host;
    StatsRandom random;
    TunerTrial *trials;
    size_t capacity;
    TunerDrop dropped[TUNER_MAX_POINTS];
} Rig;

void rig_init(Rig *rig, const TunerPlan *plan, RigMeasure *measure, void *host);

void rig_clear(Rig *rig);

/* Runs the next round. Returns false if the search is over. */
bool rig_round(Rig *rig);

void rig_search(Rig *rig);

/* Confirms these hosts as one experiment. */
void rig_confirm(Rig *rigs, int n_rigs);

/* The caller frees the result. */
TunerResult *rig_conclude(const Rig *rigs, int n_rigs);

/* Searches, confirms and concludes. */
TunerResult *rig_run(Rig *rigs, int n_rigs);
