#include "harness/plan/benchmark/host.h"

#include <math.h>

#include "harness/plan/planner.h"

double host_trial(SimulatedHost *host)
{
    const HostKind *kind = host->kind;
    StatsRandom *random = &host->random;

    host->level += kind->drift * stats_random_normal(random);
    double noise = kind->noise * (kind->skewed ? 1 + log(stats_random_uniform(random)) : stats_random_normal(random));
    bool outlier = kind->outliers > 0 && stats_random_uniform(random) < kind->outliers;

    return exp(host->level + noise) * (outlier ? 0.9 - 0.2 * stats_random_uniform(random) : 1);
}

void host_play(Experiment *experiment, const HostKind *kind, const double *ratios, guint64 seed)
{
    SimulatedHost host = {kind, stats_random(seed, 0), 0};

    experiment->matrix->explain = false;
    while (planner_extend(experiment, list_at(experiment->matrix->hosts, 0)) == PLANNER_ADDED) {
        EACH (Block, block, experiment->blocks) {
            for (int i = 0; !block->done && i < block->size; i++) {
                Trial trial = trial_empty();

                trial.block = block->index;
                trial.variant = block->variants[i];
                trial.seconds = 30;
                trial.values[METRIC_TPS] = (trial.variant ? ratios[block->cell] : 1) * host_trial(&host);
                experiment_add_trial(experiment, &trial);
            }
            block->done = true;
        }
    }
}
