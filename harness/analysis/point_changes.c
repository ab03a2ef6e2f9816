#include "harness/analysis/point_changes.h"

#include <math.h>

#include "harness/analysis/trial_index.h"

#define FITTING_ROUNDS 50

typedef struct {
    int place[2]; /* its point, and its block's number */
    double value;
} Sample;

/* Sets each effect of one kind to the mean of what the other kind leaves of its samples. */
static void fit(const GArray *samples, int kind, double *own, int count, const double *other)
{
    g_autofree int *counts = g_new0(int, (gsize)count);

    for (int i = 0; i < count; i++)
        own[i] = 0;
    for (guint i = 0; i < samples->len; i++) {
        const Sample *sample = &g_array_index(samples, Sample, i);

        own[sample->place[kind]] += sample->value - other[sample->place[!kind]];
        counts[sample->place[kind]]++;
    }
    for (int i = 0; i < count; i++)
        own[i] = counts[i] ? own[i] / counts[i] : NAN;
}

/* Points meet in different blocks, so a trial is taken as its point's effect plus its block's, by least squares. */
double *point_changes(Arena *arena, const Experiment *experiment, const Cell *cell)
{
    g_autoptr(GArray) samples = g_array_new(FALSE, FALSE, sizeof(Sample));
    Metric metric = experiment_cell_metric(experiment, cell, experiment_metric(experiment));
    int points = list_length(experiment->variants) - 1, blocks = 1;

    EACH (Trial, trial, experiment_cell_trials(experiment, cell)) {
        const Block *block = list_at(experiment->blocks, trial->block);
        Sample sample = {.place = {trial->variant - 1, block->number}, .value = trial_log_metric(trial, &metric)};

        if (trial->variant == 0 || !trial_is_ok(trial) || !trial_is_current(experiment, trial) ||
            !isfinite(sample.value) || block->number < 0)
            continue;
        g_array_append_val(samples, sample);
        blocks = MAX(blocks, block->number + 1);
    }
    double *of_points = ARENA_NEW(arena, double, points);
    g_autofree double *of_blocks = g_new0(double, (gsize)blocks);

    for (int round = 0; round < FITTING_ROUNDS; round++) {
        fit(samples, 1, of_blocks, blocks, of_points);
        fit(samples, 0, of_points, points, of_blocks);
    }
    return of_points;
}
