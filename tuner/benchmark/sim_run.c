#include "tuner/benchmark/sim_run.h"

#include <math.h>
#include <stdlib.h>

#include "tuner/arena.h"

void sim_init(SimRun *sim, const TunerPlan *plan, SimRunMeasure *measure, void *host)
{
    *sim =
        (SimRun){.search.plan = *plan, .measure = measure, .host = host, .random = stats_random(plan->seed, 1U << 31)};
    sim->search.dropped = sim->dropped;
}

void sim_clear(SimRun *sim)
{
    free(sim->trials);
}

static void record(SimRun *sim, TunerTrial trial)
{
    if (sim->search.n_trials == sim->capacity) {
        sim->capacity = 2 * sim->capacity + 256;

        TunerTrial *trials = realloc(sim->trials, sim->capacity * sizeof(trial));

        if (!trials)
            abort();
        sim->search.trials = sim->trials = trials;
    }
    sim->trials[sim->search.n_trials++] = trial;
}

static void run_group(SimRun *sim, int *points, int n_points, int group, bool confirmation)
{
    for (int cell = 0; cell < sim->search.plan.cells; cell++) {
        stats_random_shuffle(&sim->random, points, (size_t)n_points);
        for (int i = 0; i < n_points; i++) {
            int point = points[i];

            if (point >= 0 && sim->dropped[point] != TUNER_LIVE)
                continue;

            double value = sim->measure(sim->host, point, cell);

            record(sim, (TunerTrial){point, cell, sim->search.rounds, group, confirmation, value});
            if (point >= 0 && isnan(value))
                sim->dropped[point] = confirmation ? TUNER_DROPPED_IN_CONFIRMATION : TUNER_DROPPED_IN_SEARCH;
        }
    }
}

bool sim_round(SimRun *sim)
{
    TunerRound round = tuner_next_round(&sim->search);

    if (round.n_groups == 0)
        return false;
    for (int group = 0; group < round.n_groups; group++)
        run_group(sim, round.groups[group].points, round.groups[group].n_points, group, false);
    sim->search.rounds++;
    tuner_round_clear(&round);
    return true;
}

void sim_search(SimRun *sim)
{
    while (sim_round(sim))
        continue;
}

static TunerSearch *searches_of(TunerArena **arena, const SimRun *sims, int n_sims)
{
    TunerSearch *searches = TUNER_NEW(arena, TunerSearch, n_sims);

    for (int i = 0; i < n_sims; i++)
        searches[i] = sims[i].search;
    return searches;
}

void sim_confirm(SimRun *sims, int n_sims)
{
    TunerArena *arena = NULL;
    int *points = TUNER_NEW(&arena, int, n_sims + 3);
    int n_points = tuner_confirm_points(searches_of(&arena, sims, n_sims), n_sims, points);

    if (sims[0].search.plan.with_master)
        points[n_points++] = TUNER_MASTER;
    for (int i = 0; i < n_sims; i++) {
        int blocks = tuner_confirm_blocks(&sims[i].search);

        for (int block = 0; block < blocks; block++)
            run_group(&sims[i], points, n_points, block, true);
        sims[i].search.finished = true;
    }
    tuner_arena_free(arena);
}

TunerResult *sim_conclude(const SimRun *sims, int n_sims)
{
    TunerArena *arena = NULL;
    TunerResult *result = tuner_conclude(searches_of(&arena, sims, n_sims), n_sims);

    tuner_arena_free(arena);
    return result;
}

TunerResult *sim_run(SimRun *sims, int n_sims)
{
    for (int i = 0; i < n_sims; i++)
        sim_search(&sims[i]);
    sim_confirm(sims, n_sims);
    return sim_conclude(sims, n_sims);
}
