/* The winner's gain and guard, from confirmation trials alone. The search's own trials would overstate both. */
#include <math.h>

#include "tuner/host.h"
#include "tuner/number.h"

/* The part of a table's 5% that goes to the gain over the default, if the table has other rows. */
#define GAIN_SHARE 0.8

static const StatsEstimate unknown = {NAN, NAN, 0};

static int count_samples(const TunerSamples *samples, int point)
{
    int count = 0;

    for (int i = 0; i < samples->count; i++)
        count += samples->items[i].point == point;
    return count;
}

/* Fills in the exponentials of the two points' scores, for the blocks that have both. Returns how many. */
static size_t collect_pairs(const TunerSamples *samples, int point, int base, int cell, double *of_point,
                            double *of_base)
{
    const TunerSample *previous = NULL;
    size_t n = 0;

    for (int i = 0; i < samples->count; i++) {
        const TunerSample *sample = &samples->items[i];

        if (sample->point != point && sample->point != base)
            continue;
        (sample->point == point ? of_point : of_base)[n] = exp(tuner_sample_score(sample, cell));
        n += previous && previous->group == sample->group;
        previous = sample;
    }
    return n;
}

static size_t collect_all(const TunerSamples *samples, int point, int cell, double *values)
{
    size_t n = 0;

    for (int i = 0; i < samples->count; i++)
        if (samples->items[i].point == point)
            values[n++] = exp(tuner_sample_score(&samples->items[i], cell));
    return n;
}

/* The trials of a point that crashed are not used, since those that survived are a biased sample. */
static bool crashed(const TunerHost *host, int point)
{
    return point >= 0 && tuner_drop(host->search, point) != TUNER_LIVE;
}

StatsEstimate tuner_fresh_difference(const TunerHost *host, int point, int base, int cell)
{
    const TunerSamples *fresh = &host->fresh;

    if (!host->search->finished || crashed(host, point) || crashed(host, base))
        return unknown;
    if (point == base)
        return (StatsEstimate){0, 0, 1};

    TunerArena *arena = NULL;
    double *of_point = TUNER_NEW(&arena, double, fresh->count), *of_base = TUNER_NEW(&arena, double, fresh->count);
    StatsEstimate estimate;

    if (host->search->plan.unblocked)
        estimate = stats_welch(of_base, collect_all(fresh, base, cell, of_base), of_point,
                               collect_all(fresh, point, cell, of_point));
    else
        estimate = stats_paired(of_base, of_point, collect_pairs(fresh, point, base, cell, of_point, of_base));
    tuner_arena_free(arena);
    return estimate.df > 0 && isfinite(estimate.mean) ? estimate : unknown;
}

static double cell_level(const TunerPlan *plan)
{
    return 1 - 0.05 / plan->hosts / plan->cells;
}

static TunerGuard guard_cell(const TunerHost *host, int point, int cell)
{
    const TunerPlan *plan = &host->search->plan;
    StatsEstimate gain = tuner_fresh_difference(host, point, tuner_default_point(&plan->grid), cell);
    double lowest = expm1(-tuner_score_margin(plan));

    /*
     * One slower cell breaks the guard, so those tests share the error rate. The guard holds only if it holds in every
     * cell, so each of those tests may have a one-sided 95%.
     */
    if (stats_interval(gain, cell_level(plan)).high < lowest)
        return TUNER_GUARD_BROKEN;
    return stats_interval(gain, 0.90).low >= lowest ? TUNER_GUARD_HELD : TUNER_GUARD_NOT_SHOWN;
}

TunerGuard tuner_fresh_guard(const TunerHost *host, int point, int cell)
{
    TunerGuard all = TUNER_GUARD_HELD;

    if (cell != TUNER_ALL_CELLS)
        return guard_cell(host, point, cell);
    for (int i = 0; i < host->search->plan.cells && all != TUNER_GUARD_BROKEN; i++) {
        TunerGuard one = guard_cell(host, point, i);

        if (one != TUNER_GUARD_HELD)
            all = one;
    }
    return all;
}

/* How many intervals a host has besides its gain over the default. */
static int other_intervals(const TunerPlan *plan)
{
    int cells = plan->cells > 1 ? plan->cells : 0;

    return cells + (plan->with_master ? cells + 2 : 0);
}

static double other_level(const TunerPlan *plan)
{
    return 1 - 0.05 * (1 - GAIN_SHARE) / plan->hosts / tuner_max(other_intervals(plan), 1);
}

static TunerGain measure_gain(const TunerHost *host, int cell, double level)
{
    const TunerPlan *plan = &host->search->plan;
    int winner = host->ranking.winner;

    return (TunerGain){
        tuner_change(plan, tuner_fresh_difference(host, winner, tuner_default_point(&plan->grid), cell), level),
        tuner_change(plan, tuner_fresh_difference(host, winner, TUNER_MASTER, cell), other_level(plan)),
        tuner_fresh_guard(host, winner, cell),
    };
}

static int count_blocks(const TunerHost *host, int winner, int default_point)
{
    const TunerSamples *fresh = &host->fresh;

    if (host->search->plan.unblocked || winner == default_point)
        return tuner_min(count_samples(fresh, winner), count_samples(fresh, default_point));

    StatsEstimate paired = tuner_fresh_difference(host, winner, default_point, TUNER_ALL_CELLS);

    return paired.df > 0 ? (int)paired.df + 1 : 0;
}

static TunerOutcome decide(const TunerHost *host, int default_point)
{
    const TunerHostResult *result = host->result;
    StatsInterval gain = result->gain.over_default;

    if (!host->search->finished)
        return TUNER_UNFINISHED;
    if (crashed(host, default_point))
        return TUNER_DEFAULT_DROPPED;
    if (crashed(host, result->winner))
        return TUNER_WINNER_DROPPED;
    if (result->blocks < 2)
        return TUNER_TOO_FEW_TRIALS;
    if (result->winner == default_point)
        return TUNER_DEFAULT_WON;
    if (result->gain.guard == TUNER_GUARD_BROKEN)
        return TUNER_BREAKS_GUARD;
    return (host->search->plan.lower_is_better ? gain.high < 0 : gain.low > 0) ? TUNER_IMPROVED : TUNER_NO_GAIN_SHOWN;
}

void tuner_judge_winner(TunerArena **memory, const TunerHost *host)
{
    const TunerPlan *plan = &host->search->plan;
    TunerHostResult *result = host->result;
    int default_point = tuner_default_point(&plan->grid);

    result->winner = host->ranking.winner;
    result->level = 1 - 0.05 * (other_intervals(plan) ? GAIN_SHARE : 1) / plan->hosts;
    result->blocks = count_blocks(host, result->winner, default_point);
    result->gain = measure_gain(host, TUNER_ALL_CELLS, result->level);
    result->cells = TUNER_NEW(memory, TunerGain, plan->cells);
    for (int cell = 0; cell < plan->cells; cell++)
        result->cells[cell] = measure_gain(host, cell, plan->cells > 1 ? other_level(plan) : result->level);
    result->default_over_master = tuner_change(
        plan, tuner_fresh_difference(host, default_point, TUNER_MASTER, TUNER_ALL_CELLS), other_level(plan));

    result->outcome = decide(host, default_point);
    result->keep_default = result->outcome == TUNER_DEFAULT_WON || result->outcome == TUNER_NO_GAIN_SHOWN ||
                           result->outcome == TUNER_BREAKS_GUARD || result->outcome == TUNER_WINNER_DROPPED;
    if (result->outcome == TUNER_IMPROVED)
        result->recommended = result->winner;
    else
        result->recommended = result->keep_default ? default_point : TUNER_NO_POINT;
}
