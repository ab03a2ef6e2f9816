/*
 * Each constant's own effect. A line is a set of points that differ in that constant alone. To avoid bias, only lines
 * with no missing point are averaged, and only from rounds that measured every point.
 */
#include <math.h>

#include "tuner/host.h"

typedef struct {
    const TunerFit *fit;
    const TunerAxis *axis;
    int stride;
    bool present[TUNER_MAX_POINTS]; /* for each value, whether any point that has it is usable */
    int starts[TUNER_MAX_POINTS];   /* of the whole lines */
    int n_lines;
    double margin, critical, line_critical;
} Lines;

/* Whether shared groups link all of a line's points. If they do not, drift could pass for a difference between them. */
static bool line_is_whole(const Lines *lines, const bool *usable, int start)
{
    int component = -1;

    for (int value = 0; value < lines->axis->values; value++) {
        int point = start + value * lines->stride;

        if (!lines->present[value])
            continue;
        if (!usable[point] || (component >= 0 && lines->fit->component[point] != component))
            return false;
        component = lines->fit->component[point];
    }
    return component >= 0;
}

static void find_lines(Lines *lines, const TunerGrid *grid, int axis, const bool *usable)
{
    for (int point = 0; point < lines->fit->n; point++)
        lines->present[tuner_value(grid, point, axis)] |= usable[point];
    for (int point = 0; point < lines->fit->n; point++)
        if (tuner_value(grid, point, axis) == 0 && line_is_whole(lines, usable, point))
            lines->starts[lines->n_lines++] = point;
}

static StatsEstimate mean_difference(const Lines *lines, int value, int base)
{
    const TunerFit *fit = lines->fit;
    int to_value = value * lines->stride, to_base = base * lines->stride;
    double sum = 0, variance = 0;

    if (lines->n_lines == 0 || !lines->present[value] || !lines->present[base])
        return (StatsEstimate){NAN, NAN, 0};
    for (int i = 0; i < lines->n_lines; i++) {
        int start = lines->starts[i];
        const double *a = &fit->covariance[(start + to_value) * fit->n],
                     *b = &fit->covariance[(start + to_base) * fit->n];

        sum += fit->score[start + to_value] - fit->score[start + to_base];
        for (int j = 0; j < lines->n_lines; j++) {
            int other = lines->starts[j];

            variance += (a[other + to_value] - a[other + to_base]) - (b[other + to_value] - b[other + to_base]);
        }
    }
    return (StatsEstimate){sum / lines->n_lines, sqrt(variance * fit->noise) / lines->n_lines, fit->df};
}

static bool differ(const Lines *lines, int value, int base)
{
    StatsEstimate difference = mean_difference(lines, value, base);

    return fabs(difference.mean) > lines->margin && fabs(difference.mean) > lines->critical * difference.error;
}

/* Opposite effects cancel in the mean, so no single line may be shown to be beyond the margin either. */
static bool alike(const Lines *lines, int value, int base)
{
    StatsEstimate mean = mean_difference(lines, value, base);

    for (int i = 0; i < lines->n_lines; i++) {
        int start = lines->starts[i];
        StatsEstimate one =
            tuner_fit_difference(lines->fit, start + value * lines->stride, start + base * lines->stride);

        if (fabs(one.mean) - lines->line_critical * one.error > lines->margin)
            return false;
    }
    return fabs(mean.mean) + lines->critical * mean.error < lines->margin;
}

static void find_flat_run(const Lines *lines, TunerEffect *effect)
{
    int values = lines->axis->values;

    for (int first = 0, last = 1; last < values; last++) {
        int reach = last;

        while (reach > first && alike(lines, last, reach - 1))
            reach--;
        first = reach;
        if (last - first > effect->flat_last - effect->flat_first) {
            effect->flat_first = first;
            effect->flat_last = last;
        }
    }
    /* Unordered values have no ranges, so a flat run counts only if it holds all of them. */
    if (lines->axis->unordered && effect->flat_last - effect->flat_first < values - 1)
        effect->flat_first = effect->flat_last = 0;
}

static TunerEffect describe(TunerArena **memory, const TunerPlan *plan, const Lines *lines)
{
    int values = lines->axis->values;
    TunerEffect effect = {.base_value = lines->axis->default_value,
                          .changes = TUNER_NEW(memory, StatsInterval, values)};

    for (int value = 0; value < values && !lines->present[effect.base_value]; value++)
        if (lines->present[value])
            effect.base_value = value;
    for (int value = 0; value < values; value++) {
        StatsEstimate difference = mean_difference(lines, value, effect.base_value);
        double mean = plan->lower_is_better ? 0 - difference.mean : difference.mean;
        double half = lines->critical * difference.error;

        effect.changes[value] = (StatsInterval){expm1(mean), expm1(mean - half), expm1(mean + half)};
        for (int other = 0; other < value && !effect.matters; other++)
            effect.matters = differ(lines, value, other);
    }
    find_flat_run(lines, &effect);
    return effect;
}

void tuner_judge_effects(TunerArena **memory, const TunerHost *host)
{
    const TunerPlan *plan = &host->search->plan;
    const TunerGrid *grid = &plan->grid;
    const TunerFit *fit = &host->balanced;
    bool usable[TUNER_MAX_POINTS] = {0};
    double pairs = 0, line_pairs = 0;

    for (int point = 0; point < fit->n; point++)
        usable[point] = host->ranking.points[point].eligible;
    for (int axis = 0; axis < grid->n_axes; axis++) {
        pairs += grid->axes[axis].values * (grid->axes[axis].values - 1) / 2.0;
        line_pairs += fit->n * (grid->axes[axis].values - 1) / 2.0;
    }

    double critical = tuner_fit_critical(fit, pairs), line_critical = tuner_fit_critical(fit, line_pairs);

    for (int axis = 0; axis < grid->n_axes; axis++) {
        Lines lines = {
            .fit = fit,
            .axis = &grid->axes[axis],
            .stride = tuner_stride(grid, axis),
            .margin = tuner_score_margin(plan),
            .critical = critical,
            .line_critical = line_critical,
        };

        find_lines(&lines, grid, axis, usable);
        host->result->effects[axis] = describe(memory, plan, &lines);
    }
}
