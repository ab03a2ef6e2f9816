/*
 * A wave's variance is scale * (the weights of its axes) * frequency ^ -decay. Fitting these few numbers is how the
 * tuner learns which constants matter, and how far neighbours can be trusted: a smooth hill decays fast, a cliff
 * slowly. Waves are taken to be independent, which is exact for balanced data and makes a fit cost one pass.
 */
#include "tuner/spectrum.h"

#include <math.h>
#include <string.h>

/* Of the noise, kept in every wave, so that enough trials of a point always outweigh its neighbours. */
#define LEAST_VARIANCE 0.02

/* How far each parameter is expected to move: this keeps a fit to a handful of points sane. */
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

static void transform_axis(const TunerSpectrum *spectrum, int axis, bool inverse, double *values)
{
    int n = spectrum->grid->axes[axis].values, stride = tuner_stride(spectrum->grid, axis);
    int across = inverse ? 1 : n, along = inverse ? n : 1;
    const double *table = spectrum->cosines[axis];

    for (int block = 0; block < spectrum->n; block += n * stride) {
        for (int start = block; start < block + stride; start++) {
            for (int to = 0; to < n; to++) {
                double sum = 0;

                for (int from = 0; from < n; from++)
                    sum += table[to * across + from * along] * values[start + from * stride];
                spectrum->scratch[start + to * stride] = sum;
            }
        }
    }
    memcpy(values, spectrum->scratch, (size_t)spectrum->n * sizeof(*values));
}

void tuner_to_waves(const TunerSpectrum *spectrum, double *values)
{
    for (int axis = 0; axis < spectrum->grid->n_axes; axis++)
        transform_axis(spectrum, axis, false, values);
}

void tuner_to_points(const TunerSpectrum *spectrum, double *values)
{
    for (int axis = 0; axis < spectrum->grid->n_axes; axis++)
        transform_axis(spectrum, axis, true, values);
}

static void apply_shape(TunerSpectrum *spectrum)
{
    const double *shape = spectrum->shape;
    double decay = fmax(0, 2 + shape[TUNER_DECAY] / 3), weights[1U << TUNER_MAX_AXES];

    weights[0] = log(spectrum->n / 8.0) + shape[TUNER_SCALE];
    for (int axis = 0; axis < spectrum->grid->n_axes; axis++)
        for (unsigned bit = 1U << axis, lower = 0; lower < bit; lower++)
            weights[bit | lower] = weights[lower] + shape[TUNER_AXIS_WEIGHT + axis];
    spectrum->noise = 0.3 * exp(shape[TUNER_NOISE]);
    for (int wave = 1; wave < spectrum->n; wave++)
        spectrum->variance[wave] =
            exp(weights[spectrum->active[wave]] - decay * spectrum->roughness[wave]) + LEAST_VARIANCE * spectrum->noise;
}

static void describe_wave(TunerSpectrum *spectrum, int wave)
{
    double squares = 0;

    for (int axis = 0; axis < spectrum->grid->n_axes; axis++) {
        int frequency = tuner_value(spectrum->grid, wave, axis);

        if (frequency == 0)
            continue;
        spectrum->active[wave] |= 1U << axis;
        /* Equal variances make the waves of an axis the same as independent values. */
        squares += spectrum->grid->axes[axis].unordered ? 1 : frequency * frequency;
    }
    spectrum->roughness[wave] = log(squares);
}

TunerSpectrum tuner_spectrum(TunerArena **arena, const TunerGrid *grid)
{
    int n = tuner_points(grid);
    TunerSpectrum spectrum = {
        .grid = grid,
        .n = n,
        .scratch = TUNER_NEW(arena, double, n),
        .active = TUNER_NEW(arena, unsigned, n),
        .roughness = TUNER_NEW(arena, double, n),
        .variance = TUNER_NEW(arena, double, n),
    };

    for (int axis = 0; axis < grid->n_axes; axis++)
        spectrum.cosines[axis] = cosine_table(arena, grid->axes[axis].values);
    for (int wave = 1; wave < n; wave++)
        describe_wave(&spectrum, wave);
    spectrum.variance[0] = INFINITY;
    apply_shape(&spectrum);
    return spectrum;
}

/* Minus twice the log of the present shape's posterior density. */
static double misfit(TunerSpectrum *spectrum, const TunerEvidence *evidence)
{
    apply_shape(spectrum);

    double sum = evidence->df * log(spectrum->noise) + evidence->squares / spectrum->noise;

    for (int wave = 1; wave < spectrum->n; wave++) {
        double total = spectrum->variance[wave] + spectrum->noise * evidence->noise_share;

        sum += log(total) + evidence->waves[wave] * evidence->waves[wave] / total;
    }
    for (int i = 0; i < TUNER_SHAPES; i++)
        sum += spectrum->shape[i] * spectrum->shape[i] / (SHAPE_SPREAD * SHAPE_SPREAD);
    return sum;
}

/* Returns whether the parameter moved. */
static bool descend(TunerSpectrum *spectrum, const TunerEvidence *evidence, int parameter, double step, double *least)
{
    int taken = 0;

    for (; taken < MOST_STEPS; taken++) {
        spectrum->shape[parameter] += step;

        double next = misfit(spectrum, evidence);

        if (!(next < *least)) {
            spectrum->shape[parameter] -= step;
            break;
        }
        *least = next;
    }
    return taken > 0;
}

void tuner_spectrum_fit(TunerSpectrum *spectrum, const TunerEvidence *evidence, double step)
{
    double least = misfit(spectrum, evidence);

    for (int parameter = 0; parameter < TUNER_AXIS_WEIGHT + spectrum->grid->n_axes; parameter++)
        if (!descend(spectrum, evidence, parameter, -step, &least))
            descend(spectrum, evidence, parameter, step, &least);
    apply_shape(spectrum);
}
