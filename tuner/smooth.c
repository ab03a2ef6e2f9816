/*
 * A Gaussian process: score = surface(point) + offset(group) + noise. prior.h has the surface's prior. Offsets
 * are random, so on a steady host they cost almost nothing and on a drifting one they absorb the drift. The surface
 * and the variances are estimated in turn. No matrix is formed: the surface comes from conjugate gradients.
 */
#include "tuner/smooth.h"

#include <math.h>
#include <string.h>

#include "tuner/prior.h"

#define MOST_ITERATIONS 200

typedef struct {
    const TunerSamples *samples;
    TunerPrior prior;
    double drift;                         /* an offset's variance over the noise's */
    double *y;                            /* for each sample: its score, standardised */
    double *count, *surface;              /* for each point */
    double *size, *offset;                /* for each group */
    double *errors;                       /* scratch, for each sample */
    double *residual, *direction, *image; /* scratch, for each point */
} Model;

static double dot(const double *a, const double *b, int n)
{
    double sum = 0;

    for (int i = 0; i < n; i++)
        sum += a[i] * b[i];
    return sum;
}

static void clear(double *values, int n)
{
    memset(values, 0, (size_t)n * sizeof(*values));
}

/* The share of a group's mean error that is put down to its offset. */
static double absorbed(const Model *model, int group)
{
    return model->drift * model->size[group] / (1 + model->drift * model->size[group]);
}

/* Estimates the offsets from errors, takes them out, and sums what is left for each point. */
static void gather(Model *model, const double *errors, double *sums)
{
    const TunerSamples *samples = model->samples;

    clear(model->offset, samples->n_groups);
    clear(sums, model->prior.n);
    for (int i = 0; i < samples->count; i++)
        model->offset[samples->items[i].group] += errors[i];
    for (int group = 0; group < samples->n_groups; group++)
        model->offset[group] *= absorbed(model, group) / model->size[group];
    for (int i = 0; i < samples->count; i++)
        sums[samples->items[i].point] += errors[i] - model->offset[samples->items[i].group];
}

static void gather_misses(Model *model, double *sums)
{
    for (int i = 0; i < model->samples->count; i++)
        model->errors[i] = model->y[i] - model->surface[model->samples->items[i].point];
    gather(model, model->errors, sums);
}

static double penalty(const Model *model, int wave)
{
    return model->prior.noise / model->prior.variance[wave];
}

/* image = (the normal equations' matrix) * direction, in waves. */
static void multiply(Model *model)
{
    memcpy(model->image, model->direction, (size_t)model->prior.n * sizeof(double));
    tuner_to_points(&model->prior, model->image);
    for (int i = 0; i < model->samples->count; i++)
        model->errors[i] = model->image[model->samples->items[i].point];
    gather(model, model->errors, model->image);
    tuner_to_waves(&model->prior, model->image);
    for (int wave = 0; wave < model->prior.n; wave++)
        model->image[wave] += penalty(model, wave) * model->direction[wave];
}

/* Turns the direction towards the preconditioned residual, and returns that residual's size. */
static double redirect(Model *model, double previous)
{
    int n = model->prior.n;
    double typical = (double)model->samples->count / n, size = 0;

    for (int wave = 0; wave < n; wave++) {
        model->image[wave] = model->residual[wave] / (typical + penalty(model, wave));
        size += model->image[wave] * model->residual[wave];
    }
    for (int wave = 0; wave < n; wave++)
        model->direction[wave] = model->image[wave] + size / previous * model->direction[wave];
    return size;
}

/* Improves the surface until its error is this share of the noise's variance. */
static void solve(Model *model, double tolerance)
{
    int n = model->prior.n;
    double size = INFINITY;

    gather_misses(model, model->residual);
    tuner_to_waves(&model->prior, model->residual);
    tuner_to_waves(&model->prior, model->surface);
    for (int wave = 0; wave < n; wave++)
        model->residual[wave] -= penalty(model, wave) * model->surface[wave];
    for (int i = 0; i < MOST_ITERATIONS; i++) {
        size = redirect(model, size);
        if (size < tolerance * model->prior.noise + 1e-18)
            break;
        multiply(model);

        double step = size / dot(model->direction, model->image, n);

        for (int wave = 0; wave < n; wave++) {
            model->surface[wave] += step * model->direction[wave];
            model->residual[wave] -= step * model->image[wave];
        }
    }
    tuner_to_points(&model->prior, model->surface);
}

/* This also updates the groups' offsets. A point with no samples is given its current estimate. */
static TunerEvidence collect_evidence(Model *model)
{
    double *means = model->image;
    TunerEvidence evidence = {.waves = means};

    gather_misses(model, means);
    for (int point = 0; point < model->prior.n; point++) {
        double weight = model->count[point] > 0 ? 1 / model->count[point] : 0;

        means[point] = model->surface[point] + means[point] * weight;
        evidence.noise_share += weight / model->prior.n;
    }
    for (int i = 0; i < model->samples->count; i++) {
        int point = model->samples->items[i].point, group = model->samples->items[i].group;
        double error = model->y[i] - model->offset[group] - means[point];

        evidence.squares += error * error;
        evidence.df += (1 - 1 / model->count[point]) * (1 - absorbed(model, group) / model->size[group]);
    }
    tuner_to_waves(&model->prior, means);
    return evidence;
}

static void update_drift(Model *model)
{
    int groups = model->samples->n_groups;
    double fitted = 0;

    if (groups < 2)
        return;
    for (int group = 0; group < groups; group++)
        fitted += absorbed(model, group) * (groups - 1) / groups;
    model->drift = fmax(0.05, fmin(dot(model->offset, model->offset, groups) / fitted / model->prior.noise, 1e4));
}

/* Loads the samples, and returns the standard deviation that they were divided by: NAN if there are none. */
static double load(Model *model, int cell)
{
    int n = model->samples->count;
    double mean = 0;

    for (int i = 0; i < n; i++) {
        const TunerSample *sample = &model->samples->items[i];

        model->y[i] = tuner_sample_score(sample, cell);
        model->count[sample->point]++;
        model->size[sample->group]++;
        mean += model->y[i] / n;
    }
    for (int i = 0; i < n; i++)
        model->y[i] -= mean;

    double spread = sqrt(dot(model->y, model->y, n) / n);

    for (int i = 0; i < n; i++)
        model->y[i] /= spread;
    return spread;
}

/* Approximates each point's standard error, as if all other points had equally many samples. */
static void estimate_uncertainty(const Model *model, double spread, double *uncertainty)
{
    int n = model->prior.n;
    double after_one = 0;

    for (int wave = 0; wave < n; wave++)
        after_one += 1 / (1 + penalty(model, wave)) / n;
    for (int point = 0; point < n; point++)
        uncertainty[point] = spread * sqrt(model->prior.noise / (1 / after_one + fmax(model->count[point] - 1, 0)));
}

TunerSmooth tuner_smooth(TunerArena **arena, const TunerGrid *grid, const TunerSamples *samples, int cell)
{
    static const double steps[] = {1.5, 1, 0.5};
    int n = tuner_points(grid);
    TunerSmooth smooth = {.score = TUNER_NEW(arena, double, n),
                          .uncertainty = TUNER_NEW(arena, double, n),
                          .miss = TUNER_NEW(arena, double, n)};
    TunerArena *scratch = NULL;
    Model model = {
        .samples = samples,
        .prior = tuner_prior(&scratch, grid),
        .drift = samples->n_groups > 1 ? 1 : 0,
        .y = TUNER_NEW(&scratch, double, samples->count),
        .count = TUNER_NEW(&scratch, double, n),
        .surface = smooth.score,
        .size = TUNER_NEW(&scratch, double, samples->n_groups),
        .offset = TUNER_NEW(&scratch, double, samples->n_groups),
        .errors = TUNER_NEW(&scratch, double, samples->count),
        .residual = TUNER_NEW(&scratch, double, n),
        .direction = TUNER_NEW(&scratch, double, n),
        .image = TUNER_NEW(&scratch, double, n),
    };
    double spread = load(&model, cell);

    if (spread > 1e-12) {
        for (size_t i = 0; i < sizeof(steps) / sizeof(*steps); i++) {
            solve(&model, 0.05);

            TunerEvidence evidence = collect_evidence(&model);

            tuner_prior_fit(&model.prior, &evidence, steps[i]);
            update_drift(&model);
        }
        solve(&model, 1e-3);
        estimate_uncertainty(&model, spread, smooth.uncertainty);
        smooth.noise = spread * sqrt(model.prior.noise);
        gather_misses(&model, smooth.miss);
        for (int point = 0; point < n; point++) {
            smooth.score[point] *= spread;
            smooth.miss[point] *= spread / fmax(model.count[point], 1);
        }
    }
    tuner_arena_free(scratch);
    return smooth;
}
