#include "harness/history/history.h"

#include <math.h>
#include <string.h>

#include "harness/analysis/comparison.h"
#include "harness/analysis/tuning.h"
#include "harness/base/text.h"

/* Counts repeat almost exactly, but nearly any commit moves them a little. So a night is given this much doubt. */
#define LEAST_COUNT_ERROR 2e-4

typedef struct {
    History *history;
    GHashTable *series; /* by their names */
    GPtrArray *seen;    /* for marks_find() */
} Reader;

static Series *find_series(Reader *reader, const Experiment *experiment, const Variant *variant, const Cell *cell)
{
    Arena *arena = reader->history->arena;
    const char *baseline = experiment_baseline(experiment, variant)->name;
    g_autofree char *key = g_strdup_printf("%s\n%s\n%s\n%s\n%d\n%s", variant->name, baseline, cell->host,
                                           cell->workload, cell->clients, experiment->matrix->metric);
    Series *series = g_hash_table_lookup(reader->series, key);

    if (series)
        return series;
    series = ARENA_NEW(arena, Series, 1);
    *series = (Series){.variant = arena_copy(arena, variant->name),
                       .baseline = arena_copy(arena, baseline),
                       .cell = {.host = arena_copy(arena, cell->host),
                                .workload = arena_copy(arena, cell->workload),
                                .clients = cell->clients},
                       .metric = experiment_metric(experiment),
                       .readings =
                           arena_own(arena, g_array_new(FALSE, FALSE, sizeof(Reading)), (GDestroyNotify)g_array_unref),
                       .levels = arena_list(arena)};
    g_hash_table_insert(reader->series, g_steal_pointer(&key), series);
    g_ptr_array_add(reader->history->series, series);
    return series;
}

/* A cell that has no verdict in the night's report, because it is unfinished or crashed, has no reading either. */
static void read_variant(Reader *reader, const TrialIndex *index, const Variant *variant, const Night *night)
{
    Arena *arena = reader->history->arena;
    const Experiment *experiment = trial_index_experiment(index);
    const Variant *baseline = experiment_baseline(experiment, variant);
    Metric metric = experiment_metric(experiment);
    Reading reading = {night, arena_copy(arena, variant->commit), arena_copy(arena, baseline->commit),
                       .definition = marks_definition(experiment, variant)};

    EACH (Cell, cell, experiment->cells) {
        g_autoptr(GArray) ratios = trial_index_contrast(index, cell, (Term[]){{variant, 1}, {baseline, -1}}, 2,
                                                        trial_log_metric, &metric, NULL);

        if (ratios->len < 2 || !trial_index_look(index, cell)->reached || trial_index_broken(index, cell, variant) ||
            trial_index_broken(index, cell, baseline))
            continue;
        reading.ratio = (StatsNight){stats_mean((double *)(void *)ratios->data, ratios->len), experiment->comparisons};
        if (metric == METRIC_INSTRUCTIONS)
            reading.ratio.estimate.error = fmax(reading.ratio.estimate.error, LEAST_COUNT_ERROR);
        g_array_append_val(find_series(reader, experiment, variant, cell)->readings, reading);
    }
}

static void read_picks(Arena *arena, Arena *scratch, Experiment *experiment, Night *night)
{
    GPtrArray *one = arena_list(scratch);

    g_ptr_array_add(one, experiment);
    const Tuning *tuning = tuning_conclude(scratch, one, NULL);

    for (int i = 0; tuning && i < list_length(tuning->hosts); i++) {
        const TunerHostResult *result = &tuning->result->hosts[i];
        Pick *pick = ARENA_NEW(arena, Pick, 1);

        *pick = (Pick){arena_copy(arena, ((TunedHost *)list_at(tuning->hosts, i))->name),
                       tuning_point_name(arena, tuning, result->recommended), result->gain.over_default};
        if (result->keep_default || result->recommended == TUNER_NO_POINT)
            pick->gain = (StatsInterval){NAN, NAN, NAN};
        g_ptr_array_add(night->picks, pick);
    }
}

static void read_night(Reader *reader, Experiment *experiment, const AutoExperiment *record)
{
    History *history = reader->history;
    g_autoptr(Arena) scratch = arena_new();
    const Variant *first =
        list_at(experiment->variants, MIN(matrix_baseline(experiment->matrix), list_length(experiment->variants) - 1));
    Night *night = ARENA_NEW(history->arena, Night, 1);

    *night = (Night){.id = record->id,
                     .state = record->state,
                     .commit = arena_copy(history->arena, first->commit),
                     .at = record->created_at,
                     .marks = marks_find(history->arena, reader->seen, experiment, record->setup),
                     .picks = arena_list(history->arena),
                     .index = list_length(history->nights)};
    g_ptr_array_add(history->nights, night);
    history->margin = experiment->matrix->margin;
    if (experiment_is_tuning(experiment)) {
        read_picks(history->arena, scratch, experiment, night);
        return;
    }
    const TrialIndex *index = trial_index_new(scratch, experiment);

    EACH (Variant, variant, experiment->variants) {
        if (variant_is_compared(variant))
            read_variant(reader, index, variant, night);
    }
}

static StatsEstimate add_level(Arena *arena, Series *series, const Reading *readings, const StatsNight *ratios,
                               int from, int to)
{
    Level *level = ARENA_NEW(arena, Level, 1);

    g_assert(0 <= from && from < to);
    *level = (Level){readings + from, readings + to - 1, stats_level(ratios + from, (size_t)(to - from))};
    g_ptr_array_add(series->levels, level);
    return level->ratio;
}

/*
 * Splits readings of one definition at their change points. A change's size is the difference of the whole levels on
 * its two sides, so it gets more precise with each night.
 */
static void find_levels(History *history, Series *series, const Reading *readings, int n, bool whole)
{
    g_autofree StatsNight *ratios = g_new(StatsNight, (gsize)n);
    g_autofree StatsStep *steps = g_new(StatsStep, (gsize)n);
    StatsEstimate old = {0, 0, INFINITY};

    for (int i = 0; i < n; i++)
        ratios[i] = readings[i].ratio;
    int count = (int)stats_steps(ratios, (size_t)n, whole, steps);

    if (!count || steps[0].at > 0)
        old = add_level(history->arena, series, readings, ratios, 0, count ? steps[0].at : n);
    for (const StatsStep *step = steps; step < steps + count; step++) {
        StatsEstimate new =
            add_level(history->arena, series, readings, ratios, step->at, step + 1 < steps + count ? step[1].at : n);
        Change *change = ARENA_NEW(history->arena, Change, 1);

        *change = (Change){.series = series,
                           .at = readings + step->at,
                           .before = step->earliest ? readings + step->earliest - 1 : NULL,
                           .after = readings + step->latest,
                           .found = readings[step->found].night,
                           .size = {new.mean - old.mean, hypot(new.error, old.error), fmin(new.df, old.df)}};
        g_ptr_array_add(history->changes, change);
        old = new;
    }
}

static void analyse_series(History *history, Series *series, bool whole)
{
    const Reading *readings = (const Reading *)(void *)series->readings->data;

    for (int from = 0, to = 1; to <= (int)series->readings->len; to++) {
        if (to < (int)series->readings->len && readings[to].definition == readings[from].definition)
            continue;
        /* A series' first level is compared with zero only if the series' first night is among those that were read. */
        bool begins = whole || from > 0 || readings->night != list_at(history->nights, 0);

        find_levels(history, series, readings + from, to - from, begins);
        from = to;
    }
}

static int by_place(const void *a, const void *b)
{
    const Series *first = *(Series *const *)a, *second = *(Series *const *)b;
    const char *const names[][2] = {{first->variant, second->variant},
                                    {first->baseline, second->baseline},
                                    {metric_names[first->metric], metric_names[second->metric]},
                                    {first->cell.host, second->cell.host},
                                    {first->cell.workload, second->cell.workload}};

    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        if (strcmp(names[i][0], names[i][1]) != 0)
            return strcmp(names[i][0], names[i][1]);
    }
    return first->cell.clients - second->cell.clients;
}

static int by_night(const void *a, const void *b)
{
    return (*(Change *const *)a)->at->night->index - (*(Change *const *)b)->at->night->index;
}

History *history_load(Arena *arena, Store *store, const char *watch, int limit, GError **error)
{
    History *history = ARENA_NEW(arena, History, 1);
    g_autoptr(GHashTable) by_name = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    Reader reader = {history, by_name, arena_list(arena)};
    GPtrArray *records = store_nights(store, arena, watch, limit + 1, error);
    bool whole = list_length(records) <= limit;

    *history = (History){.arena = arena,
                         .watch = watch,
                         .nights = arena_list(arena),
                         .series = arena_list(arena),
                         .changes = arena_list(arena)};
    if (!records)
        return NULL;
    history->findings = store_findings(store, arena, watch, NULL, error);
    if (!history->findings)
        return NULL;
    if (!whole)
        g_ptr_array_remove_index(records, 0);
    EACH (AutoExperiment, record, records) {
        g_autoptr(Experiment) experiment = store_load_brief(store, record->id, error);

        if (!experiment)
            return NULL;
        read_night(&reader, experiment, record);
    }
    g_ptr_array_sort(history->series, by_place);
    EACH (Series, series, history->series)
        analyse_series(history, series, whole);
    g_ptr_array_sort(history->changes, by_night);
    return history;
}

const Night *history_last_night(const History *history)
{
    return list_last(history->nights);
}

const char *history_place(Arena *arena, const Cell *cell)
{
    return arena_printf(arena, "%s on %s, %d client%s", cell->workload, cell->host, cell->clients,
                        plural(cell->clients));
}

bool change_is_worse(const Change *change)
{
    return (change->size.mean > 0) == metric_info[change->series->metric].lower_is_better;
}

double change_since(const Change *change)
{
    if (change->before)
        return change->before->night->at;
    const Reading *first = change->at, *oldest = (const Reading *)(void *)change->series->readings->data;

    while (first > oldest && first[-1].definition == first->definition)
        first--;
    return first > oldest ? first[-1].night->at : 0;
}

/*
 * The index of the night that began at this time, which is how a finding names one. -1 is before the first night that
 * was read.
 */
static int night_index(const History *history, double at)
{
    int earlier = 0;

    EACH (Night, night, history->nights) {
        if (night->at == at)
            return night->index;
        earlier += night->at < at;
    }
    return earlier - 1;
}

const Finding *change_finding(const History *history, const Change *change)
{
    const char *place = history_place(history->arena, &change->series->cell);
    const Finding *dismissal = NULL;

    if (!change_is_worse(change))
        return dismissal;
    EACH (Finding, finding, history->findings) {
        if (strcmp(finding->subject, change->series->variant) != 0 ||
            night_index(history, finding->until) <= night_index(history, change_since(change)) ||
            night_index(history, finding->since) >= change->after->night->index)
            continue;
        if (finding->kind == FINDING_REGRESSION)
            return finding;
        if (strcmp(finding->place, place) == 0)
            dismissal = finding;
    }
    return dismissal;
}

bool mark_concerns(const Mark *mark, const Series *series)
{
    return (!mark->host || strcmp(mark->host, series->cell.host) == 0) &&
           (!mark->variant || strcmp(mark->variant, series->variant) == 0);
}

GPtrArray *change_marks(const History *history, const Change *change)
{
    GPtrArray *marks = arena_list(history->arena);

    if (!change->before)
        return marks;
    for (int i = change->before->night->index + 1; i <= change->after->night->index; i++) {
        EACH (Mark, mark, ((Night *)list_at(history->nights, i))->marks) {
            if (mark_concerns(mark, change->series))
                g_ptr_array_add(marks, mark);
        }
    }
    return marks;
}

GPtrArray *history_load_all(Arena *arena, Store *store, int limit, GError **error)
{
    const GPtrArray *names = store_watches(store, arena, error);
    GPtrArray *histories = arena_list(arena);

    EACH (char, name, names) {
        History *history = history_load(arena, store, name, limit, error);

        if (!history)
            return NULL;
        g_ptr_array_add(histories, history);
    }
    return names ? histories : NULL;
}
