/*
 * Compares two points for a claim in the report. One fit of the whole race would be biased: the points that reached
 * later rounds were partly lucky in the first, and the fit would take that luck for speed.
 */
#include <math.h>

#include "tuner/host.h"

static void append(TunerSamples *all, const TunerSamples *more, bool unblocked)
{
    for (int i = 0; i < more->count; i++) {
        TunerSample sample = more->items[i];

        sample.group += unblocked ? 0 : all->n_groups;
        if (sample.point != TUNER_MASTER)
            all->items[all->count++] = sample;
    }
    all->n_groups += more->n_groups;
}

void tuner_fit_host(TunerArena **arena, TunerHost *host)
{
    const TunerPlan *plan = &host->search->plan;
    TunerSamples first = host->ranking.samples;
    TunerSamples all = {.items = TUNER_NEW(arena, TunerSample, first.count + host->fresh.count)};

    append(&all, &first, plan->unblocked);
    append(&all, &host->fresh, plan->unblocked);
    /* Groups are in order of round, so the balanced samples come first. */
    while (plan->strategy == TUNER_RACE && first.count > 0 && first.items[first.count - 1].round > 0)
        first.count--;
    host->later = (TunerSamples){all.items + first.count, all.count - first.count, all.n_groups};
    host->fit = tuner_fit(arena, tuner_points(&plan->grid), &all);
    host->balanced = tuner_fit(arena, host->fit.n, &first);
    /* A single pass measures no point twice, so the noise is taken from the fit of all trials. */
    host->balanced.noise = host->fit.noise;
    host->balanced.df = host->fit.df;
}

/* The mean difference of two points, over the groups that hold both. */
static StatsEstimate head_to_head(const TunerHost *host, const TunerSamples *samples, int point, int base)
{
    const TunerSample *previous = NULL;
    double sum = 0, pairs = 0;

    for (int i = 0; i < samples->count; i++) {
        const TunerSample *sample = &samples->items[i];

        if (sample->point != point && sample->point != base)
            continue;
        if (previous && previous->group == sample->group) {
            sum += sample->point == point ? sample->score - previous->score : previous->score - sample->score;
            pairs++;
        }
        previous = sample;
    }
    if (pairs == 0)
        return (StatsEstimate){NAN, NAN, 0};
    return (StatsEstimate){sum / pairs, sqrt(2 * host->fit.noise / pairs), host->fit.df};
}

/* The weighted mean of two independent estimates, of which either may be unknown. */
static StatsEstimate pool(StatsEstimate a, StatsEstimate b)
{
    if (!(a.error > 0 && b.error > 0))
        return isnan(a.mean) ? b : a;

    double share = a.error * a.error / (a.error * a.error + b.error * b.error);

    return (StatsEstimate){a.mean + share * (b.mean - a.mean), sqrt(share) * b.error, a.df};
}

/*
 * Compares in two steps: `point` with the default in the balanced rounds, and the default with `base` in confirmation.
 */
static StatsEstimate through_default(const TunerHost *host, int point, int base)
{
    int default_point = tuner_default_point(&host->search->plan.grid);
    StatsEstimate first = tuner_fit_difference(&host->balanced, point, default_point);

    if (base == default_point)
        return first;

    StatsEstimate second = head_to_head(host, &host->fresh, default_point, base);

    return (StatsEstimate){first.mean + second.mean, hypot(first.error, second.error), first.df};
}

TunerComparison tuner_compare(const TunerHost *host, int point, int base)
{
    /* Without groups, each point's score is the mean of its own trials alone. */
    if (host->search->plan.unblocked)
        return (TunerComparison){tuner_fit_difference(&host->fit, point, base), true};

    StatsEstimate bridged = through_default(host, point, base);
    StatsEstimate direct =
        pool(tuner_fit_difference(&host->balanced, point, base), head_to_head(host, &host->later, point, base));

    return bridged.error <= direct.error || isnan(direct.mean) ? (TunerComparison){bridged, false}
                                                               : (TunerComparison){direct, true};
}
