#include "harness/load/fairness.h"

#include <math.h>

#include "harness/load/kind.h"

/* At most this part of a trial may be of doubtful ownership, because some sessions slept at the end of a turn. */
#define MOST_EXCUSED 0.02

/* Where a server follows the clock, a trial has so many times its longest stall, and at least so many seconds. */
#define STALLS_IN_TRIAL 40
#define CLOCKED_TRIAL 4.0
#define CLOCKED_WARMUP 1.0

/* The spare WAL of a trial that is made longer grows by this factor at most, since the disk's room is not known. */
#define MOST_WAL_GROWTH 4

/* The share of a trial that a variant may spend more than the others on such work: after 1, 2, and 3 or more blocks. */
static const double excess_limits[] = {0.12, 0.05, 0.02};

static void add_probe(Trial *trial, const char *name, double value)
{
    if (value > 0)
        trial_add_probe(trial, name, value);
}

void fairness_add_probes(Trial *trial, const TurnsResult *account)
{
    /* A few milliseconds of such work in a short trial tell nothing, so its share is of a second at least. */
    double own = fmax((double)account->own_us, 1), longer = fmax(own, 1e6);

    add_probe(trial, "excused_share", (double)account->excused_us / own);
    add_probe(trial, "overrun_share", (double)account->overrun_us / longer);
    add_probe(trial, "background_share", (double)account->background_cpu_us / longer);
    add_probe(trial, "longest_sleep", (double)account->longest_sleep_us / 1e6);
    add_probe(trial, "longest_overrun", (double)account->longest_overrun_us / 1e6);
    add_probe(trial, "blind", account->blind);
}

static double probe(const Trial *trial, const char *name)
{
    return fmax(trial_probe(trial, name), 0);
}

/* The cell's trials that count. */
static GPtrArray *trials_of(Arena *arena, const Experiment *experiment, const Cell *cell)
{
    GPtrArray *trials = arena_list(arena);

    EACH (Trial, trial, experiment_cell_trials(experiment, cell)) {
        const Block *block = list_at(experiment->blocks, trial->block);

        if (!block_only_explains(block) && trial_is_ok(trial) && trial_is_current(experiment, trial))
            g_ptr_array_add(trials, trial);
    }
    return trials;
}

static int number_of(const Experiment *experiment, const Trial *trial)
{
    return ((const Block *)list_at(experiment->blocks, trial->block))->number;
}

/*
 * Marks the variants whose figure lies well above the least of their block. The host may cause that in any one block,
 * so it must be so in three of four.
 */
static bool *find_excesses(Arena *arena, const Experiment *experiment, const GPtrArray *trials, const char *name)
{
    enum { LIMITS = G_N_ELEMENTS(excess_limits) };
    int blocks = 1, variants = list_length(experiment->variants);

    EACH (Trial, trial, trials)
        blocks = MAX(blocks, number_of(experiment, trial) + 1);
    double *least = ARENA_NEW(arena, double, blocks);
    int *counts = ARENA_NEW(arena, int, variants), *above = ARENA_NEW(arena, int, variants);
    bool *exceeds = ARENA_NEW(arena, bool, variants);

    EACH (Trial, trial, trials) {
        least[number_of(experiment, trial)] = INFINITY;
        counts[trial->variant]++;
    }
    EACH (Trial, trial, trials)
        least[number_of(experiment, trial)] = fmin(least[number_of(experiment, trial)], probe(trial, name));
    EACH (Trial, trial, trials) {
        int count = counts[trial->variant];

        above[trial->variant] +=
            probe(trial, name) - least[number_of(experiment, trial)] > excess_limits[MIN(count, LIMITS) - 1];
        exceeds[trial->variant] = 4 * above[trial->variant] >= 3 * count;
    }
    return exceeds;
}

static Unfairness follows_clock(Arena *arena, const Variant *variant, const Trial *trial, const char *how)
{
    return (Unfairness){.why = arena_printf(arena, "%s %s, which may go by the clock", variant->name, how),
                        .stall = fmax(probe(trial, "longest_sleep"), probe(trial, "longest_overrun"))};
}

Unfairness fairness_check(Arena *arena, const Experiment *experiment, const Cell *cell, const Block *block,
                          const Method *method)
{
    Unfairness found = {0};

    if (method->kind != METHOD_TURNS)
        return found;
    const GPtrArray *trials = trials_of(arena, experiment, cell);
    const bool *busy = find_excesses(arena, experiment, trials, "background_share");
    const bool *stalls = find_excesses(arena, experiment, trials, "overrun_share");

    EACH (Trial, trial, trials) {
        const Variant *variant = list_at(experiment->variants, trial->variant);
        /* This share falls as the turns grow. They are made long enough for half the limit, in whole 10 ms. */
        double excused = probe(trial, "excused_share"), turn = ceil(200 * method->turn * excused / MOST_EXCUSED) / 100;

        if (block && trial->block != block->index)
            continue;
        if (probe(trial, "blind") > 0)
            return (Unfairness){.why = "the host does not show what a process waits for"};
        if (probe(trial, "longest_sleep") > method->turn)
            return follows_clock(arena, variant, trial, "sleeps for longer than a turn");
        if (busy[variant->index])
            return follows_clock(arena, variant, trial, "does more work in background processes");
        if (stalls[variant->index])
            return follows_clock(arena, variant, trial, "stalls for longer than a turn");
        if (excused > MOST_EXCUSED && turn > found.turn)
            found = (Unfairness){.why = arena_printf(arena, "sessions of %s sleep past its turns", variant->name),
                                 .turn = turn};
    }
    return found;
}

Method fairness_revise(const Experiment *experiment, const Cell *cell, const Method *method, Unfairness unfairness)
{
    const Matrix *matrix = experiment->matrix;
    Method next = *method;

    if (unfairness.turn > 0)
        method_set_turn(&next, matrix, unfairness.turn);
    if (unfairness.turn <= 0 || !method_has_enough_turns(&next)) {
        next = *method;
        next.kind = METHOD_SEQUENCE;
        next.sliced = next.colocated = false;
        next.why_not = unfairness.why;
    }
    if (next.kind == METHOD_SEQUENCE && experiment_workload(experiment, cell)->kind->per_second) {
        double wanted = fmax(fmax(CLOCKED_TRIAL, method->duration), ceil(STALLS_IN_TRIAL * unfairness.stall));

        next.warmup = matrix->warmup_given ? matrix->warmup : fmax(CLOCKED_WARMUP, method->warmup);
        next.duration = matrix->duration_given ? matrix->duration : fmin(wanted, matrix->duration);
    }
    double growth = (next.warmup + next.duration) / (method->warmup + method->duration);

    next.spare_wal_mb = (int)fmin(ceil(method->spare_wal_mb * fmin(growth, MOST_WAL_GROWTH)), MOST_SPARE_WAL_MB);
    return next;
}
