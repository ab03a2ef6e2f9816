#include "harness/analysis/calibration.h"

#include <math.h>

#include "harness/model/method.h"
#include "stats/power.h"

typedef struct {
    GHashTable *progress;
    Metric metric;
    int first, seconds;
} Window;

/* A TrialFigure: what the trial would have given, had it measured only this window. */
static double window_figure(const Trial *trial, const void *context)
{
    const Window *window = context;
    const GPtrArray *points = g_hash_table_lookup(window->progress, trial);
    double transactions = 0, waited = 0;

    if (list_length(points) < window->first + window->seconds || ((ProgressPoint *)list_at(points, 0))->second > 1.5)
        return NAN;
    for (int i = window->first; i < window->first + window->seconds; i++) {
        const ProgressPoint *point = list_at(points, i);

        transactions += point->tps;
        waited += point->tps > 0 ? point->tps * point->latency : 0;
    }
    /* A window that stalled whole must count as noisy, and not be left out. */
    if (window->metric == METRIC_TPS)
        return log(fmax(transactions, 1));
    return log(transactions > 0 ? waited / transactions : 1000.0 * window->seconds);
}

typedef struct {
    double squares;
    int count;
} Scatter;

/* The true difference is zero, so no mean is taken off. */
static void add_blocks(Scatter *scatter, const Analysis *analysis, const Cell *cell, TrialFigure figure,
                       const void *context)
{
    const GPtrArray *variants = analysis->experiment->variants;
    const Term terms[] = {{list_at(variants, 1), 1}, {list_at(variants, 0), -1}};
    g_autoptr(GArray) differences = trial_index_contrast(analysis->index, cell, terms, 2, figure, context, NULL);

    for (guint i = 0; i < differences->len; i++, scatter->count++)
        scatter->squares += pow(g_array_index(differences, double, i), 2);
}

static double noise_of(Scatter scatter)
{
    return sqrt(scatter.squares / scatter.count / 2);
}

static void add_length(const Analysis *analysis, CellNoise *cell, double seconds, double noise)
{
    TrialLength *length = ARENA_NEW(analysis->arena, TrialLength, 1);
    int blocks = noise == cell->noise ? cell->blocks : stats_blocks_to_show(noise, cell->change, CONFIDENCE);

    *length = (TrialLength){seconds, noise, blocks, 2 * blocks * (cell->method.warmup + seconds + cell->overhead)};
    g_ptr_array_add(cell->lengths, length);
    if (blocks && (!cell->soonest || length->time <= cell->soonest->time))
        cell->soonest = length;
}

/* Only these two metrics are known for each second. */
static void add_shorter(const Analysis *analysis, GHashTable *progress, CellNoise *noise)
{
    static const int lengths[] = {1, 2, 3, 5, 10, 20, 30, 60, 120, 300, 600, 1800};
    int duration = (int)noise->method.duration;

    if (analysis->metric != METRIC_TPS && analysis->metric != METRIC_LATENCY)
        return;
    for (size_t i = 0; i < G_N_ELEMENTS(lengths) && 2 * lengths[i] <= duration; i++) {
        Window window = {progress, analysis->metric, 0, lengths[i]};
        Scatter scatter = {0};

        for (; window.first + window.seconds <= duration; window.first += window.seconds)
            add_blocks(&scatter, analysis, noise->cell, window_figure, &window);
        /* By chance a part may scatter less than the whole. No shorter trial really does. */
        if (scatter.count >= noise->blocks)
            add_length(analysis, noise, lengths[i], fmax(noise_of(scatter), noise->noise));
    }
}

static double overhead_of(const Analysis *analysis, const Cell *cell)
{
    Method method = experiment_method(analysis->experiment, cell);
    const GPtrArray *trials = trial_index_get(analysis->index, cell, list_at(analysis->experiment->variants, 0));
    double seconds = 0;

    EACH (Trial, trial, trials)
        seconds += trial->seconds;
    return fmax(seconds / list_length(trials) - method.warmup - method.duration, 0);
}

GPtrArray *calibration_noises(const Analysis *analysis, GHashTable *progress)
{
    GPtrArray *noises = arena_list(analysis->arena);

    if (analysis->experiment->variants->len != 2)
        return noises;
    EACH (Cell, cell, analysis->cells) {
        CellNoise *noise = ARENA_NEW(analysis->arena, CellNoise, 1);
        Scatter whole = {0};

        add_blocks(&whole, analysis, cell, trial_log_metric, &analysis->metric);
        if (whole.count < 2)
            continue;
        *noise = (CellNoise){cell,
                             whole.count,
                             noise_of(whole),
                             .method = experiment_method(analysis->experiment, cell),
                             .overhead = overhead_of(analysis, cell),
                             .lengths = arena_list(analysis->arena)};
        noise->noise_low = stats_noise_bound(noise->noise, whole.count, 0.025);
        noise->noise_high = stats_noise_bound(noise->noise, whole.count, 0.975);
        noise->change = stats_smallest_change(noise->noise, whole.count, CONFIDENCE);
        add_shorter(analysis, progress, noise);
        add_length(analysis, noise, noise->method.duration, noise->noise);
        g_ptr_array_add(noises, noise);
    }
    return noises;
}

double calibration_noise_at(const CellNoise *noise, double seconds)
{
    double found = NAN;

    EACH (TrialLength, length, noise->lengths)
        found = length->seconds <= seconds ? length->noise : found;
    return found;
}
