/* Runs searches on simulated hosts in place of the runner, for the benchmark and the tuner's tests. */
#pragma once

#include "stats/random.h"
#include "tuner/result.h"

/* One trial's value. NAN is a crash, which drops the point. */
typedef double SimRunMeasure(void *host, int point, int cell);

/* Used in place, since search points into it. */
typedef struct {
    TunerSearch search;
    SimRunMeasure *measure;
    void *host;
    StatsRandom random;
    TunerTrial *trials;
    size_t capacity;
    TunerDrop dropped[TUNER_MAX_POINTS];
} SimRun;

void sim_init(SimRun *sim, const TunerPlan *plan, SimRunMeasure *measure, void *host);

void sim_clear(SimRun *sim);

/* Runs the next round. Returns false if the search is over. */
bool sim_round(SimRun *sim);

void sim_search(SimRun *sim);

/* Confirms these hosts as one experiment. */
void sim_confirm(SimRun *sims, int n_sims);

/* The caller frees the result. */
TunerResult *sim_conclude(const SimRun *sims, int n_sims);

/* Searches, confirms and concludes. */
TunerResult *sim_run(SimRun *sims, int n_sims);
