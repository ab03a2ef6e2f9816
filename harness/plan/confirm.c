/* After a search, measures the winners again in fresh trials. */
#include "harness/analysis/tuning.h"
#include "harness/plan/round.h"

/* Every host confirms every host's winner, so it waits for all that are still searching. */
static PlannerStep add_confirmation(Round *next)
{
    const Experiment *experiment = next->experiment;
    int n_hosts = list_length(experiment->matrix->hosts), n_searches = 0, size = 0;
    TunerSearch *searches = ARENA_NEW(next->arena, TunerSearch, n_hosts), own = {0};
    int *points = ARENA_NEW(next->arena, int, n_hosts + 3);

    EACH (Host, host, experiment->matrix->hosts) {
        const char *failure = experiment_decision(experiment, host->name, DECISION_FAILED);

        if (!experiment_decision(experiment, host->name, DECISION_SEARCHED) && !(failure && *failure))
            return PLANNER_WAIT;
    }
    EACH (Host, host, experiment->matrix->hosts) {
        if (experiment_decision(experiment, host->name, DECISION_SEARCHED))
            searches[n_searches++] = tuning_search(next->arena, experiment, host->name);
        if (host == next->host)
            own = searches[n_searches - 1];
    }
    for (int i = 0, count = tuner_confirm_points(searches, n_searches, points); i < count; i++) {
        if (!own.dropped[points[i]])
            points[size++] = points[i];
    }
    if (own.plan.with_master)
        points[size++] = TUNER_MASTER;
    int blocks = size ? tuner_confirm_blocks(&own) : 0;

    for (int group = 0; group < blocks; group++)
        round_add_group(next, BLOCK_CONFIRM, group, points, size);
    return blocks ? PLANNER_ADDED : PLANNER_DONE;
}

static PlannerStep extend(Round *next)
{
    return next->has[BLOCK_CONFIRM] ? PLANNER_DONE : add_confirmation(next);
}

const Planner confirm_planner = {BLOCK_CONFIRM, experiment_is_tuning, extend, NULL};
