#include "harness/analysis/suites.h"

#include <math.h>

#include "harness/analysis/gaps.h"

/* The sums over the rows, for the blocks of one number. */
typedef struct {
    int rows;
    double baseline, variant;
} Sums;

static void add_row(const Analysis *analysis, const Comparison *row, GArray *sums)
{
    EACH (Trial, base, trial_index_get(analysis->index, row->cell, row->baseline)) {
        const Block *block = list_at(analysis->experiment->blocks, base->block);
        double before = trial_log_metric(base, &row->metric);

        if (!trial_index_is_judged(analysis->index, block))
            continue;
        EACH (Trial, other, trial_index_get(analysis->index, row->cell, row->variant)) {
            if (other->block != base->block)
                continue;
            double after = trial_log_metric(other, &row->metric);

            if (!isfinite(before + after))
                continue;
            g_array_set_size(sums, MAX(sums->len, (guint)block->number + 1));
            Sums *sum = &g_array_index(sums, Sums, block->number);

            *sum = (Sums){.rows = sum->rows + 1, .baseline = sum->baseline + before, .variant = sum->variant + after};
        }
    }
}

/* A count may have only one block. The rows' intervals hold at once, so the mean lies between the means of their ends.
 */
static StatsInterval mean_of_intervals(const GPtrArray *rows)
{
    double change = 0, low = 0, high = 0;

    EACH (Comparison, row, rows) {
        change += log1p(row->interval.change) / rows->len;
        low += log1p(row->interval.low) / rows->len;
        high += log1p(row->interval.high) / rows->len;
    }
    return (StatsInterval){.change = expm1(change), .low = expm1(low), .high = expm1(high)};
}

/*
 * Rows of one block share their servers, so the block is the sample. A row's later blocks depend on what its earlier
 * ones showed, so only those count that all rows have. That number is the look of the row that stopped first.
 */
static Comparison mean_of(const Analysis *analysis, const GPtrArray *rows, int family)
{
    g_autoptr(GArray) sums = g_array_new(FALSE, TRUE, sizeof(Sums));
    g_autoptr(GArray) changes = g_array_new(FALSE, FALSE, sizeof(double));
    const Comparison *first = list_at(rows, 0), *shortest = first;
    Comparison mean = {.cell = first->cell,
                       .variant = first->variant,
                       .baseline = first->baseline,
                       .metric = first->metric,
                       .loss_bound = NAN};
    double baseline = 0;

    EACH (Comparison, row, rows) {
        add_row(analysis, row, sums);
        shortest = row->n < shortest->n ? row : shortest;
        mean.early |= row->early;
    }
    for (guint number = 0; number < sums->len; number++) {
        const Sums *sum = &g_array_index(sums, Sums, number);
        double change = (sum->variant - sum->baseline) / rows->len;

        if (sum->rows < list_length(rows))
            continue;
        g_array_append_val(changes, change);
        baseline += sum->baseline / rows->len;
    }
    const Look *look = trial_index_look(analysis->index, shortest->cell);

    mean.n = mean.n_baseline = mean.n_variant = (int)changes->len;
    mean.level = look_plan_level(look->plan, look->number, family);
    mean.interval = mean.n > 1
                        ? stats_interval(stats_mean((const double *)(void *)changes->data, changes->len), mean.level)
                        : mean_of_intervals(rows);
    mean.baseline_mean = mean.n ? exp(baseline / mean.n) : NAN;
    mean.variant_mean = mean.baseline_mean * (1 + mean.interval.change);
    if (!mean.early)
        mean.verdict = verdict_of(mean.metric, mean.interval, analysis->experiment->matrix->margin);
    return mean;
}

/* A row that has no verdict for any reason but noise stays out. So does a count of zero, which has no ratio. */
static bool counts(const Analysis *analysis, const Comparison *row)
{
    return row->n > 0 && !row->broken && !row->overridden && !gaps_why_withheld(analysis, row) &&
           metric_shown(row->metric, row->baseline_mean) != 0 && metric_shown(row->metric, row->variant_mean) != 0;
}

void suites_compare(Analysis *analysis)
{
    g_autoptr(GHashTable) by_key = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    GPtrArray *suites = arena_list(analysis->arena);

    EACH (Comparison, row, analysis->comparisons) {
        const Workload *workload = experiment_workload(analysis->experiment, row->cell);

        if (!workload || !workload->query)
            continue;
        char *key = g_strdup_printf("%d %s\n%s", row->variant->index, row->cell->host, workload->suite);
        GPtrArray *rows = g_hash_table_lookup(by_key, key);

        if (!rows)
            g_ptr_array_add(suites, rows = arena_list(analysis->arena));
        g_hash_table_insert(by_key, key, rows);
        g_ptr_array_add(rows, row);
    }
    EACH (GPtrArray, rows, suites) {
        GPtrArray *counted = arena_list(analysis->arena);
        SuiteMean *suite = ARENA_NEW(analysis->arena, SuiteMean, 1);

        EACH (Comparison, row, rows) {
            if (counts(analysis, row))
                g_ptr_array_add(counted, row);
        }
        if (counted->len < 2)
            continue;
        *suite = (SuiteMean){.rows = list_length(rows),
                             .counted = list_length(counted),
                             .mean = mean_of(analysis, counted, list_length(suites))};
        suite->workload = experiment_workload(analysis->experiment, suite->mean.cell);
        g_ptr_array_add(analysis->suites, suite);
    }
}
