#include "tuner/benchmark/rig.h"

#include <math.h>
#include <stdlib.h>

#include "tuner/arena.h"

void rig_init(Rig *rig, const TunerPlan *plan, RigMeasure *measure, void *host)
{
    *rig = (Rig){.search.plan = *plan, .measure = measure, .host = host, .random = stats_random(plan->seed, 1U << 31)};
    rig->search.dropped = rig->dropped;
}

void rig_clear(Rig *rig)
{
    free(rig->trials);
}

static void record(Rig *rig, TunerTrial trial)
{
    if (rig->search.n_trials == rig->capacity) {
        rig->capacity = 2 * rig->capacity + 256;

        TunerTrial *trials = realloc(rig->trials, rig->capacity * sizeof(trial));

        if (!trials)
            abort();
        rig->search.trials = rig->trials = trials;
    }
    rig->trials[rig->search.n_trials++] = trial;
}

static void run_group(Rig *rig, int *points, int n_points, int group, bool confirmation)
{
    for (int cell = 0; cell < rig->search.plan.cells; cell++) {
        stats_random_shuffle(&rig->random, points, (size_t)n_points);
        for (int i = 0; i < n_points; i++) {
            int point = points[i];

            if (point >= 0 && rig->dropped[point] != TUNER_LIVE)
                continue;

            double value = rig->measure(rig->host, point, cell);

            record(rig, (TunerTrial){point, cell, rig->search.rounds, group, confirmation, value});
            if (point >= 0 && isnan(value))
                rig->dropped[point] = confirmation ? TUNER_DROPPED_IN_CONFIRMATION : TUNER_DROPPED_IN_SEARCH;
        }
    }
}

bool rig_round(Rig *rig)
{
    TunerRound round = tuner_next_round(&rig->search);

    if (round.n_groups == 0)
        return false;
    for (int group = 0; group < round.n_groups; group++)
        run_group(rig, round.groups[group].points, round.groups[group].n_points, group, false);
    rig->search.rounds++;
    tuner_round_clear(&round);
    return true;
}

void rig_search(Rig *rig)
{
    while (rig_round(rig))
        continue;
}

static TunerSearch *searches_of(TunerArena **arena, const Rig *rigs, int n_rigs)
{
    TunerSearch *searches = TUNER_NEW(arena, TunerSearch, n_rigs);

    for (int i = 0; i < n_rigs; i++)
        searches[i] = rigs[i].search;
    return searches;
}

void rig_confirm(Rig *rigs, int n_rigs)
{
    TunerArena *arena = NULL;
    int *points = TUNER_NEW(&arena, int, n_rigs + 3);
    int n_points = tuner_confirm_points(searches_of(&arena, rigs, n_rigs), n_rigs, points);

    if (rigs[0].search.plan.with_master)
        points[n_points++] = TUNER_MASTER;
    for (int i = 0; i < n_rigs; i++) {
        int blocks = tuner_confirm_blocks(&rigs[i].search);

        for (int block = 0; block < blocks; block++)
            run_group(&rigs[i], points, n_points, block, true);
        rigs[i].search.finished = true;
    }
    tuner_arena_free(arena);
}

TunerResult *rig_conclude(const Rig *rigs, int n_rigs)
{
    TunerArena *arena = NULL;
    TunerResult *result = tuner_conclude(searches_of(&arena, rigs, n_rigs), n_rigs);

    tuner_arena_free(arena);
    return result;
}

TunerResult *rig_run(Rig *rigs, int n_rigs)
{
    for (int i = 0; i < n_rigs; i++)
        rig_search(&rigs[i]);
    rig_confirm(rigs, n_rigs);
    return rig_conclude(rigs, n_rigs);
}
