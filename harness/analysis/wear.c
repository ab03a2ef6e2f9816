#include "harness/analysis/wear.h"

#include <math.h>

#include "harness/load/execution_result.h"

/*
 * The rate of a loop's last third over that of its first, or of the measured executions over that of the very first. A
 * loop that reads all that it has written comes to about 0.6.
 */
#define STEEP_FALL 0.75

static bool falls_steeply(const Trial *trial)
{
    return trial_probe(trial, "trend") < log(STEEP_FALL) ||
           trial_probe(trial, "first_ms") < STEEP_FALL * trial->values[METRIC_TIME];
}

/* Any one trial may be disturbed, so a sign must show in this part of them. */
#define MOSTLY 0.75

static double share(const TrialIndex *index, const Cell *cell, const Variant *variant, bool (*holds)(const Trial *))
{
    const GPtrArray *trials = trial_index_get(index, cell, variant);
    double count = 0;

    EACH (Trial, trial, trials)
        count += holds(trial);
    return count / MAX(list_length(trials), 1);
}

bool wear_used_up(const TrialIndex *index, const Comparison *row)
{
    return share(index, row->cell, row->baseline, execution_result_left_nothing) >= MOSTLY ||
           share(index, row->cell, row->variant, execution_result_left_nothing) >= MOSTLY;
}

/* The sides count together, so that one disturbed trial of three does not hide it. */
bool wear_slows_down(const TrialIndex *index, const Comparison *row)
{
    double baseline = share(index, row->cell, row->baseline, falls_steeply);
    double variant = share(index, row->cell, row->variant, falls_steeply);

    return row->n > 1 && fmin(baseline, variant) > 0.5 && (baseline + variant) / 2 >= MOSTLY;
}
