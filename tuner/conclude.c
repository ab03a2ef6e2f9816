/* Fits each host's trials, and calls the functions of host.h that fill in the result. */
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
