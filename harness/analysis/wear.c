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

/* Any one trial may be disturbed, so it must hold in three of four. */
static bool mostly(const TrialIndex *index, const Cell *cell, const Variant *variant, bool (*holds)(const Trial *))
{
    const GPtrArray *trials = trial_index_get(index, cell, variant);
    guint count = 0;

    EACH (Trial, trial, trials)
        count += holds(trial);
    return count > 0 && 4 * count >= 3 * trials->len;
}

bool wear_used_up(const TrialIndex *index, const Comparison *row)
{
    return mostly(index, row->cell, row->baseline, execution_result_left_nothing) ||
           mostly(index, row->cell, row->variant, execution_result_left_nothing);
}

bool wear_slows_down(const TrialIndex *index, const Comparison *row)
{
    return row->n > 1 && mostly(index, row->cell, row->baseline, falls_steeply) &&
           mostly(index, row->cell, row->variant, falls_steeply);
}
