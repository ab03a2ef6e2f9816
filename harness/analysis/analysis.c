#include "harness/analysis/analysis.h"

#include <math.h>
#include <string.h>

#include "harness/analysis/gaps.h"
#include "harness/analysis/settings.h"
#include "harness/analysis/suites.h"
#include "harness/analysis/validity.h"
#include "harness/base/text.h"
#include "harness/model/finding.h"

bool cells_share_table(const Cell *a, const Cell *b)
{
    return strcmp(a->host, b->host) == 0 && strcmp(a->workload, b->workload) == 0;
}

const char *analysis_place(const Analysis *analysis, const Cell *cell, bool clients)
{
    bool imported = experiment_is_external(analysis->experiment);
    bool workload = !imported || strcmp(cell->workload, "default") != 0;
    const Workload *spec = experiment_workload(analysis->experiment, cell);
    bool host = strcmp(cell->host, "local") != 0 ||
                (!imported && !(spec && !spec->kind->has_clients && analysis->experiment->matrix->hosts->len == 1));
    const char *place = arena_printf(analysis->arena, "%s%s%s", workload ? cell->workload : "",
                                     workload && host ? " on " : "", host ? cell->host : "");

    if (clients && cell->clients && !(spec && !spec->kind->has_clients))
        return arena_printf(analysis->arena, "%s%s%d client%s", place, *place ? ", " : "", cell->clients,
                            plural(cell->clients));
    return *place || !clients ? place : "the table";
}

Metric analysis_metric(const Analysis *analysis, const Cell *cell)
{
    return experiment_cell_metric(analysis->experiment, cell, analysis->metric);
}

bool analysis_is_slight(const Analysis *analysis, const Comparison *row)
{
    return row->verdict >= STATS_FASTER && fabs(row->interval.change) <= analysis->experiment->matrix->margin;
}

/* Cells are stored in the order in which their hosts answered. */
static GPtrArray *ordered_cells(Arena *arena, const Experiment *experiment)
{
    GPtrArray *cells = arena_list(arena);

    EACH (Host, host, experiment->matrix->hosts) {
        EACH (Cell, cell, experiment->cells) {
            if (strcmp(cell->host, host->name) == 0)
                g_ptr_array_add(cells, cell);
        }
    }
    return cells->len ? cells : experiment->cells;
}

static Comparison *keep(Analysis *analysis, GPtrArray *list, const Comparison *comparison)
{
    Comparison *copy = ARENA_NEW(analysis->arena, Comparison, 1);

    *copy = *comparison;
    g_ptr_array_add(list, copy);
    return copy;
}

static void compare_cell(Analysis *analysis, const Cell *cell, const Variant *variant)
{
    const Experiment *experiment = analysis->experiment;

    for (Metric metric = 0; metric < N_METRICS; metric++) {
        /* An execution's rate and latency only repeat its time. */
        if (experiment_cell_metric(experiment, cell, metric) != metric)
            continue;
        Comparison comparison = compare_pair(analysis->index, cell, variant, experiment_baseline(experiment, variant),
                                             metric, experiment->comparisons);

        if (metric == analysis_metric(analysis, cell))
            waits_compare(analysis->arena, analysis->index, keep(analysis, analysis->comparisons, &comparison),
                          analysis->waits);
        else if (comparison.n > 0)
            keep(analysis, analysis->others, &comparison);
    }
    answers_compare(analysis->arena, analysis->index, cell, variant, analysis->differences);
}

static void compare_table(Analysis *analysis, const GPtrArray *cells)
{
    EACH (Variant, variant, analysis->experiment->variants) {
        if (!variant_is_compared(variant))
            continue;
        EACH (Cell, cell, cells)
            compare_cell(analysis, cell, variant);
    }
    EACH (Cell, cell, cells)
        compare_parts(analysis->arena, analysis->index, cell, analysis_metric(analysis, cell), analysis->parts);
}

static void compare_all(Analysis *analysis)
{
    g_autoptr(GHashTable) by_place = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    GPtrArray *tables = arena_list(analysis->arena);

    EACH (Cell, cell, analysis->cells) {
        char *place = g_strconcat(cell->host, "\n", cell->workload, NULL);
        GPtrArray *table = g_hash_table_lookup(by_place, place);

        if (!table)
            g_ptr_array_add(tables, table = arena_list(analysis->arena));
        g_hash_table_insert(by_place, place, table);
        g_ptr_array_add(table, cell);
    }
    EACH (GPtrArray, table, tables)
        compare_table(analysis, table);
}

static Overview *summarise(const Analysis *analysis, const Variant *variant)
{
    const Matrix *matrix = analysis->experiment->matrix;
    Overview *overview = ARENA_NEW(analysis->arena, Overview, 1);
    bool bounded = !gaps_concern(analysis, variant) && !answers_differ(analysis->differences, variant);

    *overview = (Overview){.variant = variant, .loss_bound = -INFINITY, .table_loss = -INFINITY};
    EACH (Comparison, comparison, analysis->comparisons) {
        const Comparison **best = &overview->best[comparison->verdict];

        if (comparison->variant != variant)
            continue;
        overview->cells++;
        overview->verdicts[comparison->verdict]++;
        overview->slight[comparison->verdict] += analysis_is_slight(analysis, comparison);
        if (!*best || fabs(log1p(comparison->interval.change)) > fabs(log1p((*best)->interval.change)))
            *best = comparison;
        bounded &= !isnan(comparison->loss_bound);
        overview->loss_bound = fmax(overview->loss_bound, comparison->loss_bound);
        overview->table_loss = fmax(overview->table_loss, comparison_worst_end(comparison));
        overview->regresses |= comparison->verdict == STATS_SLOWER && !analysis_is_slight(analysis, comparison);
    }
    /* One-sided bounds are tighter than the table's intervals, but must not rule out a kind of loss that those show. */
    if ((overview->loss_bound <= 0 && overview->table_loss > 0) ||
        (overview->loss_bound < matrix->margin && overview->table_loss >= matrix->margin))
        overview->loss_bound = overview->table_loss;
    if (!bounded || !overview->cells)
        overview->loss_bound = NAN;
    return overview;
}

static void count_failure(Analysis *analysis, const Trial *trial)
{
    const Cell *cell = experiment_cell_of(analysis->experiment, trial);
    const Variant *variant = list_at(analysis->experiment->variants, trial->variant);
    Failure *failure = NULL;

    EACH (Failure, known, analysis->failures) {
        if (known->cell == cell && known->variant == variant && known->status == trial->status)
            failure = known;
    }
    if (!failure)
        g_ptr_array_add(analysis->failures, failure = ARENA_NEW(analysis->arena, Failure, 1));
    *failure = (Failure){cell, variant, trial->status, trial->error, failure->count + 1};
}

Analysis *analysis_new(Arena *arena, const Experiment *experiment, Metric metric)
{
    Analysis *analysis = ARENA_NEW(arena, Analysis, 1);

    *analysis = (Analysis){.arena = arena,
                           .experiment = experiment,
                           .index = trial_index_new(arena, experiment),
                           .metric = metric,
                           .cells = ordered_cells(arena, experiment),
                           .comparisons = arena_list(arena),
                           .others = arena_list(arena),
                           .overviews = arena_list(arena),
                           .parts = arena_list(arena),
                           .waits = arena_list(arena),
                           .differences = arena_list(arena),
                           .failures = arena_list(arena),
                           .searches = findings_read(arena, experiment),
                           .suites = arena_list(arena),
                           .gaps = arena_list(arena),
                           .warnings = arena_list(arena)};
    analysis->profiles = profiles_read(arena, analysis->index);
    analysis->unread_settings =
        settings_unread(analysis->arena, analysis->index, analysis->experiment, analysis->cells);
    compare_all(analysis);
    gaps_withhold_verdicts(analysis);
    suites_compare(analysis);
    EACH (Trial, trial, experiment->trials) {
        if (!trial_is_ok(trial) && !trial_is_unasked(experiment, trial))
            count_failure(analysis, trial);
    }
    gaps_find(analysis);
    EACH (Variant, variant, experiment->variants) {
        if (variant_is_compared(variant))
            g_ptr_array_add(analysis->overviews, summarise(analysis, variant));
    }
    validity_check(analysis);
    return analysis;
}
