/* Gathers each host's evidence, and has the other files judge it. */
#include "tuner/result.h"

#include <math.h>

#include "tuner/host.h"

TunerResult *tuner_conclude(const TunerSearch *hosts, int n_hosts)
{
    TunerArena *memory = NULL, *scratch = NULL;
    TunerResult *result = TUNER_NEW(&memory, TunerResult, 1);
    TunerHost *evidence = TUNER_NEW(&scratch, TunerHost, n_hosts);

    *result = (TunerResult){.grid = hosts[0].plan.grid, .n_hosts = n_hosts, .memory = memory};
    result->hosts = TUNER_NEW(&result->memory, TunerHostResult, n_hosts);
    for (int i = 0; i < n_hosts; i++) {
        TunerHost *host = &evidence[i];

        host->search = &hosts[i];
        host->ranking = tuner_rank(&scratch, host->search);
        if (host->search->finished)
            host->fresh = tuner_samples(&scratch, host->search, true);
        tuner_fit_host(&scratch, host);
        host->result = &result->hosts[i];
        host->result->search_trials = tuner_trials_spent(host->search, false);
        host->result->confirm_trials = tuner_trials_spent(host->search, true);
        tuner_judge_winner(&result->memory, host);
        tuner_judge_points(&result->memory, host);
        tuner_judge_effects(&result->memory, host);
    }
    tuner_judge_hosts(result, evidence);
    tuner_arena_free(scratch);
    return result;
}

void tuner_result_free(TunerResult *result)
{
    if (result)
        tuner_arena_free(result->memory);
}

double tuner_pair_change(const TunerResult *result, int host, int axis_a, int value_a, int axis_b, int value_b)
{
    const TunerGrid *grid = &result->grid;
    int n = tuner_points(grid), count = 0;
    double sum = 0;

    for (int point = 0; point < n; point++) {
        double change = result->hosts[host].points[point].change;

        if (tuner_value(grid, point, axis_a) == value_a && tuner_value(grid, point, axis_b) == value_b &&
            !isnan(change)) {
            sum += log1p(change);
            count++;
        }
    }
    return count > 0 ? expm1(sum / count) : NAN;
}
