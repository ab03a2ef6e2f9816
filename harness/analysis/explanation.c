#include "harness/analysis/explanation.h"

#include <math.h>
#include <string.h>

#include "harness/analysis/attribution.h"
#include "harness/model/patched_functions.h"

/* A figure accounts for a change in time if its own ratio, as a logarithm, is at least this part of the time's. */
#define ACCOUNTS (1.0 / 3)

/* A smaller change of a count or of a profile's total is not shared out among functions. */
#define LEAST_COUNTED_CHANGE 0.001
#define LEAST_PROFILED_CHANGE 0.05

/* A time must have this share of the row's change to be named, and a count must have changed by this much. */
#define NOTABLE_SHARE 0.25
#define NOTABLE_CHANGE 0.1

static void find_pair(const Experiment *experiment, const Comparison *row, bool traced, const Trial **pair)
{
    pair[BASELINE] = experiment_explaining_trial(experiment, row->cell, row->baseline, traced);
    pair[VARIANT] = experiment_explaining_trial(experiment, row->cell, row->variant, traced);
    if (!pair[BASELINE] || !pair[VARIANT])
        pair[BASELINE] = pair[VARIANT] = NULL;
}

/* A failure is made up for by a later good run of that variant for the same purpose. */
static const Trial *find_failure(const Experiment *experiment, const Comparison *row)
{
    const Trial *latest[N_PURPOSES][BOTH_SIDES] = {0};

    EACH (Trial, trial, experiment->trials) {
        const Block *block = list_at(experiment->blocks, trial->block);

        if (trial_is_unasked(experiment, trial) && block->cell == row->cell->index &&
            (trial->variant == row->variant->index || trial->variant == row->baseline->index))
            latest[block->purpose][trial->variant == row->variant->index] = trial;
    }
    for (int purpose = 0; purpose < N_PURPOSES; purpose++) {
        for (int side = BASELINE; side < BOTH_SIDES; side++) {
            if (latest[purpose][side] && !trial_is_ok(latest[purpose][side]))
                return latest[purpose][side];
        }
    }
    return NULL;
}

static bool is_about_time(const Comparison *row)
{
    return row->metric == METRIC_TPS || metric_is_time(row->metric);
}

/* As a logarithm, and such that a loss is positive. */
static double loss_of(const Comparison *row)
{
    return log1p(row->interval.change) * (metric_info[row->metric].lower_is_better ? 1 : -1);
}

static Costs *find_costs(const Analysis *analysis, const Explanation *explanation)
{
    const Comparison *row = explanation->row;
    const Profile *base = profile_find(analysis->profiles, row->cell, row->baseline->index);
    const Profile *other = profile_find(analysis->profiles, row->cell, row->variant->index);

    if (explanation->counts[BASELINE])
        return costs_of_counts(analysis->arena, explanation->counts[BASELINE], explanation->counts[VARIANT]);
    return base && other && base->ms > 0 && other->ms > 0 ? costs_of_profiles(analysis->arena, base, other) : NULL;
}

/* A function that did not run may be inlined into a caller that did. One that has no cost ran while the count stood
 * still. */
static bool is_unseen(const Costs *costs, const GPtrArray *patched)
{
    EACH (PatchedFunction, function, patched) {
        const FunctionCost *cost = g_hash_table_lookup(costs->by_name, function->name);

        if ((cost && cost->whole[BASELINE] + cost->whole[VARIANT] > 0) || g_str_has_suffix(function->path, ".h"))
            return false;
    }
    return patched && costs->counted;
}

/* Only a command's count has a client program in it. */
static const GPtrArray *find_patched(const Analysis *analysis, const Comparison *row)
{
    GPtrArray *patched = patched_functions_read(analysis->arena, analysis->experiment, row->variant);
    const Workload *workload = experiment_workload(analysis->experiment, row->cell);

    for (int i = workload && !workload->command->len ? list_length(patched) : 0; i-- > 0;) {
        const PatchedFunction *function = list_at(patched, i);

        if (patched_function_is_clients(function->path, function->name))
            g_ptr_array_remove_index(patched, (guint)i);
    }
    return patched;
}

static void add_costs(const Analysis *analysis, Explanation *explanation)
{
    const GPtrArray *patched = find_patched(analysis, explanation->row);
    Costs *costs = find_costs(analysis, explanation);

    if (!costs)
        return;
    costs_attribute(analysis->arena, costs, patched);
    explanation->costs = costs;
    explanation->patch_unseen = is_unseen(costs, patched);
    explanation->work_change = costs->total[VARIANT] / costs->total[BASELINE] - 1;
    explanation->accounted =
        !is_about_time(explanation->row) || log1p(explanation->work_change) / loss_of(explanation->row) >= ACCOUNTS;
    /* Functions that do more work are no cause of a gain. */
    if (is_about_time(explanation->row) && explanation->row->verdict >= STATS_FASTER &&
        explanation->work_change * loss_of(explanation->row) < 0)
        return;
    if (fabs(explanation->work_change) >= (costs->counted ? LEAST_COUNTED_CHANGE : LEAST_PROFILED_CHANGE))
        explanation->causes = costs_causes(analysis->arena, costs);
}

static void add_other(Arena *arena, GPtrArray *others, OtherCause cause)
{
    g_ptr_array_add(others, ARENA_COPY(arena, cause));
}

static double metric_figure(const Trial *trial, const void *metric)
{
    return trial->values[*(const Metric *)metric];
}

static double probe_figure(const Trial *trial, const void *name)
{
    return trial_probe(trial, name);
}

/* Sets both sides' plain means over the row's runs. */
static void find_means(const Analysis *analysis, const Comparison *row, TrialFigure figure, const void *context,
                       double *means)
{
    const Term terms[] = {[BASELINE] = {row->baseline, -1}, [VARIANT] = {row->variant, 1}};

    g_array_unref(trial_index_contrast(analysis->index, row->cell, terms, BOTH_SIDES, figure, context, means));
}

static int by_size(const void *a, const void *b)
{
    double excess =
        fabs(costs_change((*(OtherCause *const *)a)->values)) - fabs(costs_change((*(OtherCause *const *)b)->values));

    return (excess < 0) - (excess > 0);
}

GPtrArray *explanation_waits(const Analysis *analysis, const Comparison *row)
{
    GPtrArray *waits = arena_list(analysis->arena), *names = arena_list(analysis->arena);
    const Trial *traces[BOTH_SIDES];
    double ms[BOTH_SIDES];

    find_pair(analysis->experiment, row, true, traces);
    find_means(analysis, row, metric_figure, &(Metric){METRIC_TIME}, ms);
    for (int side = BASELINE; side < BOTH_SIDES && traces[side] && !isnan(ms[side]); side++) {
        for (guint i = 0; i < traces[side]->probes->len; i++) {
            const char *name = g_array_index(traces[side]->probes, Probe, i).name;

            /* A session reads from its client only between executions. */
            if (g_str_has_prefix(name, WAIT_PREFIX) && strcmp(name, WAIT_PREFIX "Client/ClientRead") != 0)
                list_add_once(names, name);
        }
    }
    EACH (char, name, names) {
        OtherCause wait = {.what = name + strlen(WAIT_PREFIX), .unit = " ms"};

        for (int side = BASELINE; side < BOTH_SIDES; side++)
            wait.values[side] = ms[side] * fmax(trial_probe(traces[side], name), 0);
        add_other(analysis->arena, waits, wait);
    }
    g_ptr_array_sort(waits, by_size);
    return waits;
}

/* With one session, the time that the server does not compute is a wait. With many, it is mostly a wait for a CPU. */
static void add_waits(const Analysis *analysis, const Comparison *row, const double *ms, const double *cpu,
                      GPtrArray *others)
{
    Arena *arena = analysis->arena;
    OtherCause rest = {.what = "time off the server's CPU",
                       .unit = " ms",
                       .values = {fmax(ms[BASELINE] - cpu[BASELINE], 0), fmax(ms[VARIANT] - cpu[VARIANT], 0)}};
    guint before = others->len;

    EACH (OtherCause, wait, explanation_waits(analysis, row)) {
        if (strcmp(wait->what, "CPU") != 0 && costs_change(wait->values) / costs_change(ms) >= NOTABLE_SHARE) {
            wait->what = arena_printf(arena, "waits for %s", wait->what);
            g_ptr_array_add(others, wait);
        }
    }
    EACH (WaitChange, wait, analysis->waits) {
        if (wait->cell == row->cell && wait->variant == row->variant && wait->clear &&
            wait->change.change * loss_of(row) > 0 && strcmp(wait->event, "CPU") != 0)
            add_other(arena, others,
                      (OtherCause){.what = arena_printf(arena, "waits for %s", wait->event),
                                   .unit = " sessions",
                                   .values = {wait->baseline_mean, wait->variant_mean}});
    }
    if (others->len == before && row->cell->clients == 1 &&
        costs_change(rest.values) / costs_change(ms) >= NOTABLE_SHARE)
        add_other(arena, others, rest);
}

static void add_cpu_times(Arena *arena, const Comparison *row, const double *cpu, const double *system,
                          GPtrArray *others)
{
    OtherCause parts[] = {{.what = "system time", .unit = " ms", .values = {system[BASELINE], system[VARIANT]}},
                          {.what = "user time",
                           .unit = " ms",
                           .values = {cpu[BASELINE] - system[BASELINE], cpu[VARIANT] - system[VARIANT]}}};

    if (!(log(cpu[VARIANT] / cpu[BASELINE]) / loss_of(row) >= ACCOUNTS))
        return;
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++) {
        if (costs_change(parts[i].values) / costs_change(cpu) >= NOTABLE_SHARE)
            add_other(arena, others, parts[i]);
    }
}

static void add_counts(const Analysis *analysis, const Comparison *row, GPtrArray *others)
{
    static const Metric telling[] = {METRIC_READS,         METRIC_TEMP,    METRIC_WAL,         METRIC_WAL_BYTES,
                                     METRIC_SENT,          METRIC_MEMORY,  METRIC_PAGE_FAULTS, METRIC_CACHE_MISSES,
                                     METRIC_BRANCH_MISSES, METRIC_SWITCHES};

    for (size_t i = 0; i < G_N_ELEMENTS(telling); i++) {
        EACH (Comparison, other, analysis->others) {
            if (other->cell == row->cell && other->variant == row->variant && other->metric == telling[i] &&
                other->verdict >= STATS_FASTER && fabs(other->interval.change) >= NOTABLE_CHANGE &&
                loss_of(other) * loss_of(row) > 0 && fabs(other->variant_mean - other->baseline_mean) >= 1)
                add_other(analysis->arena, others,
                          (OtherCause){.what = metric_info[other->metric].title,
                                       .unit = "",
                                       .values = {metric_shown(other->metric, other->baseline_mean),
                                                  metric_shown(other->metric, other->variant_mean)}});
        }
    }
}

static void add_others(const Analysis *analysis, Explanation *explanation)
{
    const Comparison *row = explanation->row;
    double ms[BOTH_SIDES], cpu[BOTH_SIDES], system[BOTH_SIDES];

    find_means(analysis, row, metric_figure, &(Metric){METRIC_LATENCY}, ms);
    find_means(analysis, row, metric_figure, &(Metric){METRIC_CPU}, cpu);
    find_means(analysis, row, probe_figure, "system_ms", system);
    add_waits(analysis, row, ms, cpu, explanation->others);
    add_cpu_times(analysis->arena, row, cpu, system, explanation->others);
    add_counts(analysis, row, explanation->others);
}

Explanation *explanation_new(const Analysis *analysis, const Comparison *row)
{
    Arena *arena = analysis->arena;
    Explanation *explanation = ARENA_NEW(arena, Explanation, 1);
    const Trial **traces = explanation->traces;

    *explanation = (Explanation){.row = row,
                                 .failed = find_failure(analysis->experiment, row),
                                 .work_change = NAN,
                                 .causes = arena_list(arena),
                                 .nodes = arena_list(arena),
                                 .others = arena_list(arena)};
    find_pair(analysis->experiment, row, false, explanation->counts);
    find_pair(analysis->experiment, row, true, traces);
    add_costs(analysis, explanation);
    if (traces[BASELINE])
        explanation->nodes =
            plan_nodes_compare(arena, traces[BASELINE]->trace, traces[VARIANT]->trace,
                               is_about_time(row) || row->metric == METRIC_INSTRUCTIONS ? expm1(loss_of(row)) : 0);
    if (is_about_time(row) && !explanation->accounted && row->verdict >= STATS_FASTER)
        add_others(analysis, explanation);
    return explanation;
}

static bool has_changed_more(const Comparison *row, const Comparison *than)
{
    return row->verdict >= STATS_FASTER && (!than || fabs(loss_of(row)) > fabs(loss_of(than)));
}

/* A search's report has a worst case and a best one. Any other has only the larger of the two. */
static GPtrArray *largest_changes(const Analysis *analysis, const char *host,
                                  bool (*wanted)(const Experiment *, const Comparison *))
{
    const Comparison *largest[2] = {NULL, NULL};
    bool both = analysis->searches->len > 0;
    GPtrArray *rows = arena_list(analysis->arena);

    EACH (Comparison, row, analysis->comparisons) {
        const Comparison **kept = &largest[both && row->verdict == STATS_FASTER];

        if ((!host || strcmp(row->cell->host, host) == 0) && has_changed_more(row, *kept) &&
            (!wanted || wanted(analysis->experiment, row)))
            *kept = row;
    }
    for (size_t i = 0; i < G_N_ELEMENTS(largest); i++) {
        if (largest[i])
            g_ptr_array_add(rows, (void *)largest[i]);
    }
    return rows;
}

GPtrArray *explanation_largest_changes(const Analysis *analysis, const char *host)
{
    return largest_changes(analysis, host, NULL);
}

/* The blocks of --profile are for all rows. */
bool explanation_is_planned(const Experiment *experiment, const Comparison *row)
{
    EACH (Block, block, experiment->blocks) {
        if (block->cell == row->cell->index && block_has(block, row->variant->index) &&
            (experiment->matrix->profile ? block->purpose == BLOCK_COUNT : block_only_explains(block)))
            return true;
    }
    return false;
}

static bool has_runs(const Experiment *experiment, const Comparison *row)
{
    return matrix_counts(experiment->matrix) || experiment->matrix->profile || explanation_is_planned(experiment, row);
}

GPtrArray *explanations_for_report(const Analysis *analysis)
{
    const Experiment *experiment = analysis->experiment;
    GPtrArray *explanations = arena_list(analysis->arena);

    if (experiment_is_external(experiment) || !experiment->matrix->explain)
        return explanations;
    EACH (Comparison, row, largest_changes(analysis, NULL, has_runs))
        g_ptr_array_add(explanations, explanation_new(analysis, row));
    return explanations;
}
