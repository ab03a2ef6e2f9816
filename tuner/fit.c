/* Group effects are eliminated by centring each group, which leaves one equation for each point. */
#include "tuner/fit.h"

#include <math.h>

#include "stats/distribution.h"
#include "stats/invert.h"

/* Normal noise seldom takes a residual further than this many standard deviations. */
#define USUAL_ERRORS 2.5

static int group_size(const TunerSamples *samples, int first)
{
    int end = first;

    while (end < samples->count && samples->items[end].group == samples->items[first].group)
        end++;
    return end - first;
}

static int find_component(int *component, int point)
{
    while (component[point] != point)
        point = component[point] = component[component[point]];
    return point;
}

static double mean_error(const TunerFit *fit, const TunerSample *group, int size)
{
    double sum = 0;

    for (int i = 0; i < size; i++)
        sum += group[i].score - fit->score[group[i].point];
    return sum / size;
}

/* Adds a group to the normal equations. A replay is one huge group, so the work goes by points, not by samples. */
static void add_group(TunerFit *fit, const TunerSample *group, int size, double *totals, int *counts)
{
    int members[TUNER_MAX_POINTS], n_members = 0;
    double mean = mean_error(fit, group, size);

    for (int i = 0; i < size; i++) {
        totals[group[i].point] += group[i].score - mean;
        if (counts[group[i].point]++ == 0)
            members[n_members++] = group[i].point;
    }
    for (int i = 0; i < n_members; i++) {
        int point = members[i], component = find_component(fit->component, members[0]);
        double *row = &fit->covariance[point * fit->n];

        fit->component[find_component(fit->component, point)] = component;
        row[point] += counts[point];
        for (int j = 0; j < n_members; j++)
            row[members[j]] -= (double)counts[point] * counts[members[j]] / size;
    }
    for (int i = 0; i < n_members; i++)
        counts[members[i]] = 0;
}

/* The data fix only differences within a component, so this pins one point of each. Returns how many there are. */
static int anchor_components(TunerFit *fit)
{
    int components = 0;

    for (int point = 0; point < fit->n; point++) {
        fit->component[point] = find_component(fit->component, point);
        if (fit->component[point] == point) {
            fit->covariance[point * fit->n + point] += 1;
            components++;
        }
    }
    return components;
}

static void estimate_noise(TunerArena **arena, TunerFit *fit, const TunerSamples *samples, int components)
{
    double squares = 0, worst = 0;
    int *counts = TUNER_NEW(arena, int, fit->n);

    fit->drag = TUNER_NEW(arena, double, fit->n);
    fit->df = components - fit->n;
    for (int first = 0, size; first < samples->count; first += size) {
        const TunerSample *group = &samples->items[first];

        size = group_size(samples, first);

        double mean = mean_error(fit, group, size);

        for (int i = 0; i < size; i++) {
            double error = group[i].score - fit->score[group[i].point] - mean;

            squares += error * error;
            worst = fmax(worst, fabs(error));
            fit->drag[group[i].point] = fmax(fit->drag[group[i].point], -error);
            counts[group[i].point]++;
        }
        fit->df += size - 1;
    }
    for (int point = 0; point < fit->n; point++)
        fit->drag[point] = counts[point] > 1 ? fit->drag[point] / (counts[point] - 1) : INFINITY;
    /* The floor keeps rounding from passing for a difference when there is no noise at all. */
    fit->noise = fit->df > 0 ? fmax(squares / fit->df, 1e-18) : NAN;
    /* The excess is doubled, because a stalled sample pulls the fit towards itself and inflates the noise. */
    fit->stall = 2 * fmax(0, worst - USUAL_ERRORS * sqrt(fit->noise));
}

TunerFit tuner_fit(TunerArena **arena, int n_points, const TunerSamples *samples)
{
    TunerFit fit = {
        .n = n_points,
        .score = TUNER_NEW(arena, double, n_points),
        .covariance = tuner_alloc(arena, (size_t)n_points * (size_t)n_points, sizeof(double)),
        .component = TUNER_NEW(arena, int, n_points),
    };
    double *totals = TUNER_NEW(arena, double, n_points);
    int *counts = TUNER_NEW(arena, int, n_points);

    for (int point = 0; point < n_points; point++)
        fit.component[point] = point;
    for (int first = 0, size; first < samples->count; first += size) {
        size = group_size(samples, first);
        add_group(&fit, &samples->items[first], size, totals, counts);
    }

    int components = anchor_components(&fit);

    stats_invert(fit.covariance, (size_t)n_points, TUNER_NEW(arena, double, n_points));
    for (int point = 0; point < n_points; point++)
        for (int other = 0; other < n_points; other++)
            fit.score[point] += fit.covariance[point * n_points + other] * totals[other];
    estimate_noise(arena, &fit, samples, components);
    return fit;
}

StatsEstimate tuner_fit_difference(const TunerFit *fit, int point, int base)
{
    const double *a = &fit->covariance[point * fit->n], *b = &fit->covariance[base * fit->n];

    if (fit->component[point] != fit->component[base])
        return (StatsEstimate){NAN, NAN, 0};
    return (StatsEstimate){fit->score[point] - fit->score[base], sqrt(fit->noise * (a[point] + b[base] - 2 * a[base])),
                           fit->df};
}

double tuner_fit_critical(const TunerFit *fit, double claims)
{
    return fit->df > 0 ? stats_t_quantile(1 - 0.025 / fmax(claims, 1), fit->df) : NAN;
}
