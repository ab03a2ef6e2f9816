/* Runs a search without a runner: a trial of a point is that point's next unused row. */
#include "tuner/replay.h"

#include <assert.h>

#include "tuner/arena.h"
#include "tuner/number.h"

#define NO_ROW SIZE_MAX

/* One host's rows, as a queue for each point. */
typedef struct {
    const TunerRow *rows;
    size_t *next;  /* for each row, the one after it in its queue */
    size_t *first; /* for each point */
    TunerTrial *trials;
    TunerSearch *search;
} Tape;

static TunerPlan replay_plan(const TunerPlan *given, int n_hosts)
{
    TunerPlan plan = *given;

    plan.cells = 1;
    plan.hosts = n_hosts;
    plan.with_master = false;
    plan.unblocked = true;
    return plan;
}

/* A point with no rows costs nothing, so a sparse file needs less than its grid would. */
static int absent_points(const TunerGrid *grid, const TunerRow *rows, size_t n_rows, int host)
{
    bool seen[TUNER_MAX_POINTS] = {0};
    int absent = tuner_points(grid);

    for (size_t i = 0; i < n_rows; i++) {
        assert(rows[i].point >= 0 && rows[i].point < tuner_points(grid));
        if (rows[i].host == host && !seen[rows[i].point]) {
            seen[rows[i].point] = true;
            absent--;
        }
    }
    return absent;
}

int tuner_replay_minimum_budget(const TunerPlan *plan, const TunerRow *rows, size_t n_rows, int n_hosts)
{
    TunerPlan own = replay_plan(plan, n_hosts);
    int absent = tuner_points(&plan->grid);

    for (int host = 0; host < n_hosts; host++)
        absent = tuner_min(absent, absent_points(&plan->grid, rows, n_rows, host));
    return tuner_minimum_budget(&own) - absent;
}

/* How many of a point's rows are kept for confirmation. A single row would give no interval. */
static int rows_held_back(int rows, int blocks)
{
    return rows < 3 ? 0 : tuner_min(blocks, tuner_max(rows / 2, 2));
}

/* Queues the host's rows, and sets the budget and the limits that they allow. */
static void load(TunerArena **arena, Tape *tape, size_t n_rows, int host)
{
    TunerPlan *plan = &tape->search->plan;
    int n = tuner_points(&plan->grid), *limits = TUNER_NEW(arena, int, n), total = 0;

    tape->first = TUNER_NEW(arena, size_t, n);
    for (int point = 0; point < n; point++)
        tape->first[point] = NO_ROW;
    for (size_t i = n_rows; i-- > 0;) {
        int point = tape->rows[i].point;

        if (tape->rows[i].host != host)
            continue;
        tape->next[i] = tape->first[point];
        tape->first[point] = i;
        limits[point]++;
        total++;
    }
    if (plan->budget == 0)
        plan->budget = tuner_max(total, tuner_minimum_budget(plan));
    plan->confirm_blocks = tuner_split(plan).confirm_blocks;
    for (int point = 0; point < n; point++)
        limits[point] -= rows_held_back(limits[point], plan->confirm_blocks);
    tape->search->limits = limits;
    tape->search->trials = tape->trials = TUNER_NEW(arena, TunerTrial, total);
}

static void play_group(Tape *tape, const int *points, int n_points, int group, bool confirmation)
{
    TunerSearch *search = tape->search;

    for (int i = 0; i < n_points; i++) {
        size_t row = tape->first[points[i]];

        if (row == NO_ROW)
            continue;
        tape->first[points[i]] = tape->next[row];
        tape->trials[search->n_trials++] = (TunerTrial){.point = points[i],
                                                        .cell = 0,
                                                        .round = search->rounds,
                                                        .group = group,
                                                        .confirmation = confirmation,
                                                        .value = tape->rows[row].value};
    }
}

static void play_search(Tape *tape)
{
    for (;; tape->search->rounds++) {
        TunerRound round = tuner_next_round(tape->search);

        if (round.n_groups == 0)
            return;
        for (int group = 0; group < round.n_groups; group++)
            play_group(tape, round.groups[group].points, round.groups[group].n_points, group, false);
        tuner_round_clear(&round);
    }
}

TunerResult *tuner_replay(const TunerPlan *plan, const TunerRow *rows, size_t n_rows, const int *class_ids, int n_hosts)
{
    if (tuner_replay_minimum_budget(plan, rows, n_rows, n_hosts) > plan->budget && plan->budget != 0)
        return NULL;

    TunerArena *arena = NULL;
    TunerSearch *searches = TUNER_NEW(&arena, TunerSearch, n_hosts);
    Tape *tapes = TUNER_NEW(&arena, Tape, n_hosts);
    size_t *next = TUNER_NEW(&arena, size_t, n_rows);
    int *points = TUNER_NEW(&arena, int, n_hosts + 2);

    for (int host = 0; host < n_hosts; host++) {
        searches[host].plan = replay_plan(plan, n_hosts);
        searches[host].class_id = class_ids ? class_ids[host] : host;
        tapes[host] = (Tape){.rows = rows, .next = next, .search = &searches[host]};
        load(&arena, &tapes[host], n_rows, host);
        play_search(&tapes[host]);
    }

    int n_points = tuner_confirm_points(searches, n_hosts, points);

    for (int host = 0; host < n_hosts; host++) {
        for (int block = 0; block < searches[host].plan.confirm_blocks; block++)
            play_group(&tapes[host], points, n_points, block, true);
        searches[host].finished = true;
    }

    TunerResult *result = tuner_conclude(searches, n_hosts);

    tuner_arena_free(arena);
    return result;
}
