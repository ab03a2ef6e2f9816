#include "harness/analysis/comparison.h"

#include <math.h>

#include "harness/analysis/settings.h"
#include "harness/load/load.h"
#include "harness/protocol/jobs.h"
#include "stats/distribution.h"

/* What a cell takes, until its own blocks tell better. */
#define USUAL_BLOCKS 20

/* From so many blocks on, an interval that excludes zero is narrow enough. */
#define MANY_BLOCKS 28.0

/* Where stalls of the disk may be left out, the estimate without them gets this share of the chance of an error. */
#define STEADY_SHARE 0.8

/* A suite's mean is of the blocks that all its rows have, so each gets at least so many. */
#define SUITE_BLOCKS 6

/* A row of a large suite is left without a verdict once a larger change is ruled out. */
#define SUITE_BOUND 0.05

/* Below this latency, in milliseconds, pgbench's last digit is more than 1% of it. */
#define COARSE_LATENCY 0.1

static bool loses_setting(const TrialIndex *index, const Cell *cell, const Variant *variant, const Variant *other)
{
    const Experiment *experiment = trial_index_experiment(index);
    g_autoptr(Arena) arena = arena_new();

    EACH (Pair, setting, settings_overridden(arena, trial_index_settings(index, cell, variant))) {
        if (g_strcmp0(pairs_get(experiment_settings(arena, experiment, cell, variant), setting->name),
                      pairs_get(experiment_settings(arena, experiment, cell, other), setting->name)) != 0)
            return true;
    }
    return false;
}

/* How far rounding may have moved the logarithm of one side's mean. More trials do not average that out. */
static double rounding_of(const TrialIndex *index, const Comparison *comparison, const Variant *variant, double mean)
{
    if (comparison->metric != METRIC_LATENCY || !(mean < COARSE_LATENCY))
        return 0;
    EACH (Trial, trial, trial_index_get(index, comparison->cell, variant)) {
        if (!load_latency_is_rounded(trial))
            return 0;
    }
    return LATENCY_STEP / 2 / mean;
}

/* The same for figures that another tool printed. It counts where they show no noise at all. */
static double printed_rounding(const TrialIndex *index, const Comparison *comparison, const Variant *variant)
{
    double most = 0;

    EACH (Trial, trial, trial_index_get(index, comparison->cell, variant))
        most = fmax(most, -log1p(-trial->rounding));
    return most;
}

static StatsInterval widen(StatsInterval interval, double by)
{
    return by > 0 ? (StatsInterval){interval.change, expm1(log1p(interval.low) - by), expm1(log1p(interval.high) + by)}
                  : interval;
}

/* Fills in all that follows from the estimate. Its interval gets this share of the comparison's chance of an error. */
static void judge(Comparison *comparison, const TrialIndex *index, StatsEstimate estimate, int family, double share)
{
    double margin = trial_index_experiment(index)->matrix->margin;
    bool lower_is_better = metric_info[comparison->metric].lower_is_better;
    const Look *look = trial_index_look(index, comparison->cell);
    double rounding = rounding_of(index, comparison, comparison->variant, comparison->variant_mean) +
                      rounding_of(index, comparison, comparison->baseline, comparison->baseline_mean);
    bool coarse = rounding > 0;

    if (estimate.error < 1e-12)
        rounding = fmax(rounding, printed_rounding(index, comparison, comparison->variant) +
                                      printed_rounding(index, comparison, comparison->baseline));
    /* One end of an interval with twice the error is a one-sided bound. */
    double one_sided_level = 2 * look_plan_level(look->plan, look->number, 1) - 1;
    StatsInterval one_sided = widen(stats_interval(estimate, one_sided_level), rounding);

    comparison->level = look_plan_level(look->plan, look->number, family);
    comparison->interval = widen(stats_interval(estimate, 1 - share * (1 - comparison->level)), rounding);
    comparison->coarse = coarse;
    comparison->overridden = loses_setting(index, comparison->cell, comparison->variant, comparison->baseline) ||
                             loses_setting(index, comparison->cell, comparison->baseline, comparison->variant);
    comparison->early = !look->reached;
    comparison->loss_bound = NAN;
    if (comparison->early || comparison->broken || comparison->overridden)
        return;
    comparison->verdict = verdict_of(comparison->metric, comparison->interval, margin);
    comparison->loss_bound = lower_is_better ? one_sided.high : -one_sided.low;
    if (comparison->verdict != STATS_UNCLEAR || comparison->n == 0 || rounding > 0)
        return;
    if (comparison->metric == METRIC_INSTRUCTIONS && comparison->n == 1)
        return;
    if (comparison->n == 1)
        estimate = (StatsEstimate){estimate.mean, ASSUMED_NOISE, 1};
    comparison->needed = stats_samples_to_settle(estimate, (size_t)MAX(comparison->n, 2), comparison->level, margin);
    /* It is a rough guess, and should look like one. */
    if (comparison->needed > 20) {
        int step = comparison->needed > 1000 ? 1000 : (comparison->needed > 100 ? 100 : 10);

        comparison->needed = (comparison->needed + step - 1) / step * step;
    }
}

static bool is_constant(const TrialIndex *index, const Cell *cell, const Variant *variant, Metric metric)
{
    const GPtrArray *trials = trial_index_get(index, cell, variant);

    EACH (Trial, trial, trials) {
        if (trial->values[metric] != ((Trial *)list_at(trials, 0))->values[metric])
            return false;
    }
    return true;
}

/* The comparison of one figure of the trials, without what judge() fills in. */
static Comparison contrast(const TrialIndex *index, const Cell *cell, const Term *terms, int n_terms, Metric metric,
                           TrialFigure figure, StatsEstimate *estimate)
{
    g_autofree double *means = g_new(double, (gsize)n_terms);
    g_autoptr(GArray) sums = trial_index_contrast(index, cell, terms, n_terms, figure, &metric, means);
    Comparison comparison = {.cell = cell,
                             .variant = terms[0].variant,
                             .baseline = terms[1].variant,
                             .metric = metric,
                             .variant_mean = exp(means[0]),
                             .baseline_mean = exp(means[1])};

    comparison.n = comparison.n_variant = comparison.n_baseline = (int)sums->len;
    for (int i = 0; i < n_terms; i++)
        comparison.broken += trial_index_broken(index, cell, terms[i].variant);
    comparison.exact = metric_is_count(metric) && metric != METRIC_MEMORY && sums->len > 1 &&
                       is_constant(index, cell, terms[0].variant, metric) &&
                       is_constant(index, cell, terms[1].variant, metric);
    *estimate = stats_mean((const double *)(void *)sums->data, sums->len);
    return comparison;
}

/* A TrialFigure: the logarithm of the instructions of the execution whose number `execution` points to. */
static double log_count(const Trial *trial, const void *execution)
{
    char name[32];

    g_snprintf(name, sizeof name, PROTOCOL_COUNT "%d", *(const int *)execution);
    return log(trial_probe(trial, name));
}

/* Executions that write differ from each other, but each should be like the other side's of the same number. */
static StatsEstimate pair_executions(const TrialIndex *index, const Cell *cell, const Term *terms, int n_terms)
{
    g_autoptr(GArray) all = g_array_new(FALSE, FALSE, sizeof(double));

    for (int execution = 1; execution <= PROTOCOL_MOST_COUNTS; execution++) {
        g_autoptr(GArray) sums = trial_index_contrast(index, cell, terms, n_terms, log_count, &execution, NULL);

        g_array_append_vals(all, sums->data, sums->len);
    }
    return stats_mean((const double *)(void *)all->data, all->len);
}

static double spread_of_counts(const TrialIndex *index, const Cell *cell, const Variant *variant)
{
    double least = INFINITY, most = -INFINITY;

    EACH (Trial, trial, trial_index_get(index, cell, variant)) {
        for (int execution = 1; execution <= PROTOCOL_MOST_COUNTS; execution++) {
            least = fmin(least, log_count(trial, &execution));
            most = fmax(most, log_count(trial, &execution));
        }
    }
    return most > least ? expm1(most - least) : 0;
}

/* Nothing of the host shows in a count. So while there is one block, its executions can stand in for the samples. */
static void add_counts(Comparison *comparison, const TrialIndex *index, const Term *terms, int n_terms,
                       StatsEstimate *estimate)
{
    comparison->spread = fmax(spread_of_counts(index, comparison->cell, comparison->baseline),
                              spread_of_counts(index, comparison->cell, comparison->variant));
    if (comparison->n != 1)
        return;
    StatsEstimate executions = pair_executions(index, comparison->cell, terms, n_terms);

    estimate->error = executions.error;
    estimate->df = executions.df;
}

/* A TrialFigure: what stalls have added to the logarithm of the rate, or of the mean latency. */
static double log_stalls(const Trial *trial, const void *metric)
{
    double kept = log1p(-trial_probe(trial, "stall_share"));

    if (*(const Metric *)metric == METRIC_TPS)
        return kept;
    return *(const Metric *)metric == METRIC_LATENCY ? -kept : NAN;
}

static double log_steady(const Trial *trial, const void *metric)
{
    return trial_log_metric(trial, metric) - log_stalls(trial, metric);
}

static double width_of(const Comparison *comparison)
{
    return log1p(comparison->interval.high) - log1p(comparison->interval.low);
}

/* A patch may cause stalls, or prevent them. So a verdict without them must not go against the figures with them. */
static bool is_borne_out(const Comparison *steady, const Comparison *whole, double margin)
{
    if (steady->verdict >= STATS_FASTER && steady->interval.change * whole->interval.change <= 0)
        return false;
    return steady->verdict == STATS_UNCLEAR || steady->verdict == STATS_SLOWER || whole->loss_bound < margin;
}

Comparison compare_terms(const TrialIndex *index, const Cell *cell, const Term *terms, int n_terms, Metric metric,
                         int family)
{
    StatsEstimate with, without, of_stalls = {0};
    Comparison whole = contrast(index, cell, terms, n_terms, metric, trial_log_metric, &with);
    Comparison stalls = {0};

    if (metric == METRIC_INSTRUCTIONS)
        add_counts(&whole, index, terms, n_terms, &with);
    if (whole.n > 0 && !isnan(log_stalls(list_at(trial_index_get(index, cell, whole.baseline), 0), &metric)))
        stalls = contrast(index, cell, terms, n_terms, metric, log_stalls, &of_stalls);
    if (stalls.n < 2 || stalls.n < whole.n) {
        judge(&whole, index, with, family, 1);
        return whole;
    }
    Comparison steady = contrast(index, cell, terms, n_terms, metric, log_steady, &without);
    StatsInterval apart = stats_interval(of_stalls, CONFIDENCE);

    judge(&whole, index, with, family, 1 - STEADY_SHARE);
    judge(&steady, index, without, family, STEADY_SHARE);
    if (apart.low > 0 || apart.high < 0 || width_of(&whole) < width_of(&steady) ||
        !is_borne_out(&steady, &whole, trial_index_experiment(index)->matrix->margin))
        return whole;
    steady.loss_bound = fmax(steady.loss_bound, whole.loss_bound);
    steady.steady = true;
    steady.baseline_stalls = -expm1(-fabs(log(stalls.baseline_mean)));
    steady.variant_stalls = -expm1(-fabs(log(stalls.variant_mean)));
    return steady;
}

static double *values_of(const GPtrArray *trials, Metric metric, int *count)
{
    double *values = g_new(double, (gsize)list_length(trials) + 1);

    *count = 0;
    EACH (Trial, trial, trials) {
        if (trial->values[metric] > 0)
            values[(*count)++] = trial->values[metric];
    }
    return values;
}

Comparison compare_pair(const TrialIndex *index, const Cell *cell, const Variant *variant, const Variant *baseline,
                        Metric metric, int family)
{
    if (!trial_index_experiment(index)->unpaired)
        return compare_terms(index, cell, (Term[]){{variant, 1}, {baseline, -1}}, 2, metric, family);

    Comparison comparison = {.cell = cell, .variant = variant, .baseline = baseline, .metric = metric};
    g_autofree double *base = values_of(trial_index_get(index, cell, baseline), metric, &comparison.n_baseline);
    g_autofree double *other = values_of(trial_index_get(index, cell, variant), metric, &comparison.n_variant);

    comparison.n = MIN(comparison.n_baseline, comparison.n_variant);
    comparison.baseline_mean = stats_geometric_mean(base, (size_t)comparison.n_baseline);
    comparison.variant_mean = stats_geometric_mean(other, (size_t)comparison.n_variant);
    judge(&comparison, index, stats_welch(base, (size_t)comparison.n_baseline, other, (size_t)comparison.n_variant),
          family, 1);
    return comparison;
}

bool variant_is_compared(const Variant *variant)
{
    return variant->index > 0 && variant->point == NO_POINT && !variant->spec->part;
}

/* NULL if it does not apply. */
static const Variant *find_part(const Experiment *experiment, int part, bool alone)
{
    if (!alone && experiment->matrix->series->patches->len == 2)
        return find_part(experiment, 3 - part, true);
    EACH (Variant, variant, experiment->variants) {
        if (variant->spec->part == part && variant->spec->alone == alone)
            return variant;
    }
    return NULL;
}

static void add_effect(Arena *arena, GPtrArray *effects, EffectKind kind, int part, Comparison comparison)
{
    PartEffect *effect = ARENA_NEW(arena, PartEffect, 1);

    *effect = (PartEffect){kind, part, comparison};
    g_ptr_array_add(effects, effect);
}

void compare_parts(Arena *arena, const TrialIndex *index, const Cell *cell, Metric metric, GPtrArray *effects)
{
    const Experiment *experiment = trial_index_experiment(index);
    const VariantSpec *spec = experiment->matrix->series;
    const Variant *series = spec ? named_find(experiment->variants, spec->name) : NULL;
    const Variant *base = list_at(experiment->variants, 0);
    int compared = 0, n_terms = 2;

    if (!series)
        return;
    EACH (Variant, variant, experiment->variants)
        compared += variant_is_compared(variant);

    int parts = list_length(spec->patches), family = (2 * parts + 1) * experiment->comparisons / MAX(compared, 1);
    Term *terms = ARENA_NEW(arena, Term, parts + 2);

    terms[0] = (Term){series, 1};
    terms[1] = (Term){base, parts - 1};
    for (int part = 1; part <= parts; part++) {
        const Variant *alone = find_part(experiment, part, true), *without = find_part(experiment, part, false);

        if (alone) {
            add_effect(arena, effects, EFFECT_ALONE, part, compare_pair(index, cell, alone, base, metric, family));
            terms[n_terms++] = (Term){alone, -1};
        }
        if (without)
            add_effect(arena, effects, EFFECT_ADDED, part, compare_pair(index, cell, series, without, metric, family));
    }
    if (n_terms == parts + 2)
        add_effect(arena, effects, EFFECT_TOGETHER, 0, compare_terms(index, cell, terms, n_terms, metric, family));
}

/*
 * At the first verdict an interval only just excludes zero, and the change is overstated. After many blocks that is
 * less so, and to narrow the interval further costs far more.
 */
static double wanted_width(double change, int blocks, const Experiment *experiment, const LookPlan *plan)
{
    const Matrix *matrix = experiment->matrix;
    double usual = experiment_is_one_of_many(experiment) ? ENTRY_PRECISION : DEFAULT_PRECISION;

    if (plan->precision > 0)
        return plan->precision;
    if (matrix->blocks.precision > 0)
        return matrix->blocks.precision;
    if (matrix->blocks.threshold > 0)
        return INFINITY;
    return fmax(matrix_counts(matrix) ? matrix->margin : usual, fabs(change) * CLAMP(blocks / MANY_BLOCKS, 1.0 / 3, 1));
}

/* Among many rows, most have not changed. To show each to be the same would take far longer than to find the others. */
static bool is_bounded(const Comparison *comparison, const Experiment *experiment, const LookPlan *plan)
{
    const Blocks *blocks = &experiment->matrix->blocks;
    double change = comparison->interval.change,
           loss = metric_info[comparison->metric].lower_is_better ? change : -change;

    return experiment_workload(experiment, comparison->cell)->suite_size > SMALL_SUITE && plan->number == 0 &&
           blocks->precision <= 0 && blocks->threshold <= 0 && comparison->verdict < STATS_FASTER &&
           comparison->metric != METRIC_INSTRUCTIONS &&
           fabs(change) + comparison->loss_bound - loss <= fmax(SUITE_BOUND, experiment->matrix->margin);
}

static bool is_settled(const Comparison *comparison, const Experiment *experiment, const LookPlan *plan)
{
    const StatsInterval *interval = &comparison->interval;

    if (comparison->broken || comparison->overridden || (comparison->n == 0 && !comparison->early))
        return true;
    if (experiment_workload(experiment, comparison->cell)->query && comparison->metric != METRIC_INSTRUCTIONS &&
        comparison->n < SUITE_BLOCKS)
        return false;
    if (is_bounded(comparison, experiment, plan))
        return true;
    double size = experiment->matrix->blocks.threshold;
    bool placed = interval->low > size || interval->high < -size || (interval->low > -size && interval->high < size);

    return (size > 0 ? placed && !comparison->early : comparison->verdict != STATS_UNCLEAR) &&
           (interval->high - interval->low) / 2 <= wanted_width(interval->change, comparison->n, experiment, plan);
}

bool cell_is_settled(const TrialIndex *index, const Cell *cell, const LookPlan *plan)
{
    const Experiment *experiment = trial_index_experiment(index);
    Metric metric = experiment_cell_metric(experiment, cell, experiment_metric(experiment));
    g_autoptr(Arena) arena = arena_new();
    GPtrArray *effects = arena_list(arena);
    bool settled = true;

    EACH (Variant, variant, experiment->variants) {
        if (!variant_is_compared(variant))
            continue;
        Comparison comparison = compare_pair(index, cell, variant, experiment_baseline(experiment, variant), metric,
                                             experiment->comparisons);

        settled &= is_settled(&comparison, experiment, plan);
    }
    compare_parts(arena, index, cell, metric, effects);
    EACH (PartEffect, effect, effects)
        settled &= is_settled(&effect->comparison, experiment, plan);
    return settled;
}

int cell_likely_blocks(const TrialIndex *index, const Cell *cell)
{
    const Experiment *experiment = trial_index_experiment(index);
    const Look *look = trial_index_look(index, cell);
    const LookPlan *plan = look_plan(cell);
    int blocks = trial_index_done(index, cell);
    double needed = look->reached || matrix_counts(experiment->matrix) ? blocks + 1 : USUAL_BLOCKS;

    if (look->reached && cell_is_settled(index, cell, plan))
        return blocks;
    EACH (Variant, variant, experiment->variants) {
        if (!look->reached || !variant_is_compared(variant))
            continue;
        Comparison row = compare_pair(index, cell, variant, experiment_baseline(experiment, variant),
                                      experiment_cell_metric(experiment, cell, experiment_metric(experiment)),
                                      experiment->comparisons);
        double change = row.interval.change, tail = (1 + row.level) / 2;
        /* What the interval would be without the penalty for few blocks. */
        double width = row.n < 2 ? 0
                                 : (row.interval.high - row.interval.low) / 2 * stats_t_quantile(tail, USUAL_BLOCKS) /
                                       stats_t_quantile(tail, row.n - 1);
        double wanted =
            fmin(wanted_width(change, row.n, experiment, plan), fmax(fabs(change), experiment->matrix->margin / 2));

        if (experiment_workload(experiment, cell)->suite_size > SMALL_SUITE && row.verdict < STATS_FASTER)
            wanted = fmax(wanted, SUITE_BOUND);
        needed = fmax(needed, plan->after + row.n * pow(width / wanted, 2));
    }
    while (blocks < needed && look_plan_next(plan, blocks))
        blocks = look_plan_next(plan, blocks);
    return blocks;
}

StatsVerdict verdict_of(Metric metric, StatsInterval interval, double margin)
{
    if (metric != METRIC_INSTRUCTIONS || interval.low > margin || interval.high < -margin)
        return stats_verdict(interval, margin, metric_info[metric].lower_is_better);
    return interval.low > -margin && interval.high < margin ? STATS_SAME : STATS_UNCLEAR;
}

const char *verdict_name(Metric metric, StatsVerdict verdict)
{
    return metric == METRIC_INSTRUCTIONS ? verdict_word(metric, verdict) : stats_verdict_name(verdict);
}

const char *verdict_word(Metric metric, StatsVerdict verdict)
{
    if (metric == METRIC_INSTRUCTIONS && verdict == STATS_SAME)
        return "same work";
    if (verdict == STATS_FASTER)
        return metric_info[metric].better;
    return verdict == STATS_SLOWER ? metric_info[metric].worse : stats_verdict_name(verdict);
}

double comparison_worst_end(const Comparison *comparison)
{
    return metric_info[comparison->metric].lower_is_better ? comparison->interval.high : -comparison->interval.low;
}
