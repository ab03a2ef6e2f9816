/* Trials are sorted first, so that no sum, and so no decision, depends on the order they were stored in. */
#include "tuner/samples.h"

#include <assert.h>
#include <math.h>
#include <stdlib.h>

static int compare_ints(int a, int b)
{
    return (a > b) - (a < b);
}

static int compare_groups(const TunerTrial *a, const TunerTrial *b)
{
    int order = a->confirmation ? 0 : compare_ints(a->round, b->round);

    return order ? order : compare_ints(a->group, b->group);
}

static int compare_samples(const void *left, const void *right)
{
    const TunerTrial *a = left, *b = right;
    int order = compare_groups(a, b);

    return order ? order : compare_ints(a->point, b->point);
}

bool tuner_trial_has_value(const TunerTrial *trial)
{
    return isfinite(trial->value) && trial->value > 0;
}

/*
 * Only cells that have some value are marked as needed. Otherwise one failing cell would make every sample incomplete.
 */
static size_t select_trials(const TunerSearch *search, bool confirmation, TunerTrial *selected, bool *needed)
{
    size_t count = 0;

    for (size_t i = 0; i < search->n_trials; i++) {
        const TunerTrial *trial = &search->trials[i];

        assert(trial->cell >= 0 && trial->cell < search->plan.cells);
        assert(trial->point >= 0 || (trial->point == TUNER_MASTER && trial->confirmation));
        assert(trial->point < tuner_points(&search->plan.grid));
        if (!tuner_trial_has_value(trial) || (trial->confirmation && !confirmation))
            continue;
        needed[trial->cell] = true;
        if (trial->confirmation == confirmation)
            selected[count++] = *trial;
    }
    qsort(selected, count, sizeof(*selected), compare_samples);
    return count;
}

/* Fills in cells, and returns their mean: NAN if a needed one is missing, since cells differ far more than points. */
static double score_cells(const TunerPlan *plan, const TunerTrial *trials, size_t n, const bool *needed, double *cells)
{
    double sum = 0, count = 0;

    for (int cell = 0; cell < plan->cells; cell++)
        cells[cell] = NAN;
    for (size_t i = 0; i < n; i++)
        cells[trials[i].cell] = plan->lower_is_better ? -log(trials[i].value) : log(trials[i].value);
    for (int cell = 0; cell < plan->cells; cell++) {
        sum += needed[cell] ? cells[cell] : 0;
        count += needed[cell];
    }
    return sum / count;
}

TunerSamples tuner_samples(TunerArena **arena, const TunerSearch *search, bool confirmation)
{
    const TunerPlan *plan = &search->plan;
    TunerTrial *trials = TUNER_NEW(arena, TunerTrial, search->n_trials);
    bool *needed = TUNER_NEW(arena, bool, plan->cells);
    size_t n = select_trials(search, confirmation, trials, needed);
    TunerSamples samples = {.items = TUNER_NEW(arena, TunerSample, n)};
    const TunerTrial *previous = NULL;

    for (size_t first = 0, end = 0; first < n; first = end) {
        const TunerTrial *trial = &trials[first];
        double *cells = TUNER_NEW(arena, double, plan->cells);

        while (end < n && compare_samples(trial, &trials[end]) == 0)
            end++;

        double score = score_cells(plan, trial, end - first, needed, cells);

        if (isnan(score))
            continue;
        if (!previous || (!plan->unblocked && compare_groups(previous, trial) != 0))
            samples.n_groups++;
        previous = trial;
        samples.items[samples.count++] = (TunerSample){.point = trial->point,
                                                       .round = trial->round,
                                                       .group = samples.n_groups - 1,
                                                       .score = score,
                                                       .cells = cells};
    }
    return samples;
}

double tuner_sample_score(const TunerSample *sample, int cell)
{
    return cell == TUNER_ALL_CELLS ? sample->score : sample->cells[cell];
}

int tuner_trials_spent(const TunerSearch *search, bool confirmation)
{
    int count = 0;

    for (size_t i = 0; i < search->n_trials; i++)
        count += search->trials[i].confirmation == confirmation;
    return count;
}

TunerDrop tuner_drop(const TunerSearch *search, int point)
{
    return search->dropped ? search->dropped[point] : TUNER_LIVE;
}

double tuner_score_margin(const TunerPlan *plan)
{
    return plan->lower_is_better ? log1p(plan->margin) : -log1p(-fmin(plan->margin, 1));
}

StatsInterval tuner_change(const TunerPlan *plan, StatsEstimate difference, double level)
{
    /* Subtracting from zero, unlike negating, never gives a "-0.0%". */
    if (plan->lower_is_better)
        difference.mean = 0 - difference.mean;
    return stats_interval(difference, level);
}
