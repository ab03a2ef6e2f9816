/*
 * A wave's variance is scale * (the weights of its axes) * frequency ^ -decay. Fitting these few numbers is how the
 * tuner learns which constants matter, and how far neighbours can be trusted: a smooth hill decays fast, a cliff
 * slowly. Waves are taken to be independent, which is exact for balanced data and makes a fit cost one pass.
 */
#include "tuner/prior.h"

#include <math.h>
#include <string.h>

/*
 * Each wave's variance is at least this share of the noise, so that enough trials of a point outweigh its neighbours.
 */
#define LEAST_VARIANCE 0.02

/* The standard deviation of each parameter's prior. It keeps a fit to a few points from going to extremes. */
#define SHAPE_SPREAD 2.5

#define MOST_STEPS 8

static double *cosine_table(TunerArena **arena, int n)
{
    double *table = tuner_alloc(arena, (size_t)n * (size_t)n, sizeof(double));

    for (int wave = 0; wave < n; wave++)
        for (int value = 0; value < n; value++)
            table[wave * n + value] = sqrt((wave ? 2.0 : 1.0) / n) * cos(M_PI * wave * (value + 0.5) / n);
    return table;
}

static void transform_axis(const TunerPrior *prior, int axis, bool inverse, double *values)
{
    int n = prior->grid->axes[axis].values, stride = tuner_stride(prior->grid, axis);
    int across = inverse ? 1 : n, along = inverse ? n : 1;
    const double *table = prior->cosines[axis];

    for (int block = 0; block < prior->n; block += n * stride) {
        for (int start = block; start < block + stride; start++) {
            for (int to = 0; to < n; to++) {
                double sum = 0;

                for (int from = 0; from < n; from++)
                    sum += table[to * across + from * along] * values[start + from * stride];
                prior->scratch[start + to * stride] = sum;
            }
        }
    }
    memcpy(values, prior->scratch, (size_t)prior->n * sizeof(*values));
}

void tuner_to_waves(const TunerPrior *prior, double *values)
{
    for (int axis = 0; axis < prior->grid->n_axes; axis++)
        transform_axis(prior, axis, false, values);
}

void tuner_to_points(const TunerPrior *prior, double *values)
{
    for (int axis = 0; axis < prior->grid->n_axes; axis++)
        transform_axis(prior, axis, true, values);
}

static void apply_shape(TunerPrior *prior)
{
    const double *shape = prior->shape;
    double decay = fmax(0, 2 + shape[TUNER_DECAY] / 3), weights[1U << TUNER_MAX_AXES];

    weights[0] = log(prior->n / 8.0) + shape[TUNER_SCALE];
    for (int axis = 0; axis < prior->grid->n_axes; axis++)
        for (unsigned bit = 1U << axis, lower = 0; lower < bit; lower++)
            weights[bit | lower] = weights[lower] + shape[TUNER_AXIS_WEIGHT + axis];
    prior->noise = 0.3 * exp(shape[TUNER_NOISE]);
    for (int wave = 1; wave < prior->n; wave++)
        prior->variance[wave] =
            exp(weights[prior->active[wave]] - decay * prior->roughness[wave]) + LEAST_VARIANCE * prior->noise;
}

static void describe_wave(TunerPrior *prior, int wave)
{
    double squares = 0;

    for (int axis = 0; axis < prior->grid->n_axes; axis++) {
        int frequency = tuner_value(prior->grid, wave, axis);

        if (frequency == 0)
            continue;
        prior->active[wave] |= 1U << axis;
        /* Equal variances make the waves of an axis the same as independent values. */
        squares += prior->grid->axes[axis].unordered ? 1 : frequency * frequency;
    }
    prior->roughness[wave] = log(squares);
}

TunerPrior tuner_prior(TunerArena **arena, const TunerGrid *grid)
{
    int n = tuner_points(grid);
    TunerPrior prior = {
        .grid = grid,
        .n = n,
        .scratch = TUNER_NEW(arena, double, n),
        .active = TUNER_NEW(arena, unsigned, n),
        .roughness = TUNER_NEW(arena, double, n),
        .variance = TUNER_NEW(arena, double, n),
    };

    for (int axis = 0; axis < grid->n_axes; axis++)
        prior.cosines[axis] = cosine_table(arena, grid->axes[axis].values);
    for (int wave = 1; wave < n; wave++)
        describe_wave(&prior, wave);
    prior.variance[0] = INFINITY;
    apply_shape(&prior);
    return prior;
}

/* Minus twice the log of the present shape's posterior density. */
static double misfit(TunerPrior *prior, const TunerEvidence *evidence)
{
    apply_shape(prior);

    double sum = evidence->df * log(prior->noise) + evidence->squares / prior->noise;

    for (int wave = 1; wave < prior->n; wave++) {
        double total = prior->variance[wave] + prior->noise * evidence->noise_share;

        sum += log(total) + evidence->waves[wave] * evidence->waves[wave] / total;
    }
    for (int i = 0; i < TUNER_SHAPES; i++)
        sum += prior->shape[i] * prior->shape[i] / (SHAPE_SPREAD * SHAPE_SPREAD);
    return sum;
}

/* Returns whether the parameter moved. */
static bool descend(TunerPrior *prior, const TunerEvidence *evidence, int parameter, double step, double *least)
{
    int taken = 0;

    for (; taken < MOST_STEPS; taken++) {
        prior->shape[parameter] += step;

        double next = misfit(prior, evidence);

        if (!(next < *least)) {
            prior->shape[parameter] -= step;
            break;
        }
        *least = next;
    }
    return taken > 0;
}

void tuner_prior_fit(TunerPrior *prior, const TunerEvidence *evidence, double step)
{
    double least = misfit(prior, evidence);

    for (int parameter = 0; parameter < TUNER_AXIS_WEIGHT + prior->grid->n_axes; parameter++)
        if (!descend(prior, evidence, parameter, -step, &least))
            descend(prior, evidence, parameter, step, &least);
    apply_shape(prior);
}
