/* People may edit the file with SQL, so every number that points at another row is checked. */
#include "harness/store/sql.h"

#include <math.h>
#include <string.h>

#include "harness/base/guard.h"
#include "harness/base/text.h"
#include "harness/matrix/matrix.h"
#include "harness/model/look_plan.h"
#include "harness/model/provenance.h"
#include "harness/model/reach.h"
#include "harness/store/claim.h"

typedef enum { LOAD_WHOLE, LOAD_BRIEF, LOAD_OUTLINE } Extent;

typedef struct {
    Store *store;
    Experiment *experiment;
    Arena *arena;
    sqlite3_stmt *row;
    GPtrArray *files; /* InputFile */
    gint64 key;
} Loader;

static const char *text(const Loader *loader, int column)
{
    return sql_text(loader->arena, loader->row, column);
}

/* A column's text with any password or token left in, for what resuming needs. */
static const char *exact_text(const Loader *loader, int column)
{
    return arena_copy(loader->arena, (const char *)sqlite3_column_text(loader->row, column));
}

static int number(const Loader *loader, int column)
{
    return sqlite3_column_int(loader->row, column);
}

static double real(const Loader *loader, int column)
{
    return sqlite3_column_double(loader->row, column);
}

/* The value of an enum, from its name. */
static int choice(const Loader *loader, int column, const char *const *names)
{
    return text_index(names, (const char *)sqlite3_column_text(loader->row, column));
}

static bool intact(const Loader *loader, bool condition)
{
    if (!condition && !loader->store->error)
        error_set(&loader->store->error, ERROR_FAILED,
                  "database %s is damaged\ndetail: Experiment %s refers to a row that is missing.", loader->store->path,
                  loader->experiment->id);
    return condition;
}

static bool points_into(const Loader *loader, int index, const GPtrArray *list)
{
    return intact(loader, index >= 0 && index < list_length(list));
}

static void split_numbers(const char *words, GArray *numbers)
{
    for (char *end; words; words = end) {
        int value = (int)g_ascii_strtoll(words, &end, 10);

        if (end == words)
            return;
        g_array_append_val(numbers, value);
    }
}

static void read_file(Loader *loader)
{
    InputFile *file = ARENA_NEW(loader->arena, InputFile, 1);
    const void *bytes = sqlite3_column_blob(loader->row, 2);

    file->path = text(loader, 0);
    file->sha256 = text(loader, 1);
    file->content = arena_own(loader->arena, g_bytes_new(bytes, (gsize)sqlite3_column_bytes(loader->row, 2)),
                              (GDestroyNotify)g_bytes_unref);
    g_ptr_array_add(loader->files, file);
}

static void read_experiment(Loader *loader)
{
    Experiment *experiment = loader->experiment;
    GError **error = &loader->store->error;

    experiment->kind = (ExperimentKind)choice(loader, 1, kind_names);
    experiment->state = claim_state(loader->store, experiment->id, text(loader, 2));
    experiment->created_at = real(loader, 3);
    experiment->source = text(loader, 4);
    split_numbers(text(loader, 6), experiment->looks);
    experiment->comparisons = number(loader, 7);
    experiment->measured_by = arena_take(loader->arena, text_printable(text(loader, 8)));

    Node *document = node_parse(loader->arena, exact_text(loader, 5),
                                arena_printf(loader->arena, "experiment %s", experiment->id), error);

    experiment->matrix = document ? matrix_bind_stored(loader->arena, document, loader->files, error) : NULL;
}

static void read_variant(Loader *loader)
{
    Variant *variant = experiment_add_variant(loader->experiment, text(loader, 0));

    variant->spec = named_find(loader->experiment->matrix->variants, text(loader, 1));
    variant->point = number(loader, 2);
    variant->commit = text(loader, 3);
    variant->tree = text(loader, 4);
    variant->data_format = text(loader, 5);
    intact(loader, variant->spec);
}

static void read_constant(Loader *loader)
{
    const Experiment *experiment = loader->experiment;

    if (points_into(loader, number(loader, 0), experiment->variants) &&
        intact(loader, named_find(experiment->matrix->constants, text(loader, 1))))
        pairs_set(loader->arena, ((Variant *)list_at(experiment->variants, number(loader, 0)))->constants,
                  text(loader, 1), exact_text(loader, 2));
}

static void read_axis(Loader *loader)
{
    const char *name = text(loader, 0), *value = exact_text(loader, 1);
    const Constant *described = named_find(loader->experiment->matrix->constants, name);
    Constant *axis = named_find(loader->experiment->axes, name);

    if (!intact(loader, described))
        return;
    if (!axis) {
        axis = ARENA_NEW(loader->arena, Constant, 1);
        g_ptr_array_add(loader->experiment->axes, axis);
        *axis = *described;
        axis->values.list = arena_list(loader->arena);
    }
    g_ptr_array_add(axis->values.list, (void *)value);
    if (number(loader, 2))
        axis->present = value;
}

static void read_machine(Loader *loader)
{
    Machine *machine = experiment_add_machine(loader->experiment);

    machine->host = text(loader, 0);
    machine->address = text(loader, 1);
}

static void read_fact(Loader *loader)
{
    const GPtrArray *machines = loader->experiment->machines;

    if (points_into(loader, number(loader, 0), machines))
        pairs_set(loader->arena, ((Machine *)list_at(machines, number(loader, 0)))->facts, text(loader, 1),
                  text(loader, 2));
}

static void read_cell(Loader *loader)
{
    const Matrix *matrix = loader->experiment->matrix;
    Cell *cell = experiment_add_cell(loader->experiment);

    *cell = (Cell){.index = cell->index,
                   .host = text(loader, 0),
                   .workload = text(loader, 1),
                   .clients = number(loader, 2),
                   .threads = number(loader, 3),
                   .scale = number(loader, 4)};
    intact(loader, named_find(matrix->hosts, cell->host) && matrix_workload(matrix, cell->workload));
}

/* The cell whose number is in the first column, or NULL after an error. */
static Cell *cell_of_row(const Loader *loader)
{
    const GPtrArray *cells = loader->experiment->cells;

    return points_into(loader, number(loader, 0), cells) ? list_at(cells, number(loader, 0)) : NULL;
}

static void read_method(Loader *loader)
{
    Method *method = ARENA_NEW(loader->arena, Method, 1);
    Cell *cell = cell_of_row(loader);

    *method = (Method){.kind = (MethodKind)choice(loader, 1, method_names),
                       .turn = real(loader, 2),
                       .warmup = real(loader, 3),
                       .duration = real(loader, 4),
                       .colocated = number(loader, 5),
                       .padded = number(loader, 6),
                       .spare_wal_mb = number(loader, 7),
                       .why_not = text(loader, 8),
                       .executions = number(loader, 9),
                       .sliced = number(loader, 10),
                       .limit = number(loader, 11)};
    if (cell)
        cell->method = method;
}

static void read_look_plan(Loader *loader)
{
    LookPlan *plan = ARENA_NEW(loader->arena, LookPlan, 1);
    StatsLooks *looks = &plan->looks;
    Cell *cell = cell_of_row(loader);

    *plan = (LookPlan){.number = number(loader, 1),
                       .after = number(loader, 2),
                       .limit = number(loader, 3),
                       .precision = real(loader, 4),
                       .trials = number(loader, 5)};
    sqlite3_stmt *look = sql_query(loader->store, "looks_of_plan", "lii", loader->key, number(loader, 0), plan->number);

    for (; looks->count < STATS_MAX_LOOKS && sql_step(loader->store, look); looks->count++) {
        looks->blocks[looks->count] = sqlite3_column_int(look, 0);
        plan->shares[looks->count] = sqlite3_column_double(look, 1);
        if (!looks->planned && sqlite3_column_int(look, 2))
            looks->planned = looks->count;
    }
    if (!cell || !intact(loader, looks->count > 0))
        return;
    if (plan->number == 0)
        cell->first_looks = plan;
    else
        cell->extended_looks = plan;
}

static void read_provenance(Loader *loader)
{
    provenance_record(loader->experiment, &(Provenance){.spec = text(loader, 0),
                                                        .key = text(loader, 1),
                                                        .value = text(loader, 2),
                                                        .version = text(loader, 3),
                                                        .title = text(loader, 4),
                                                        .patched = number(loader, 5),
                                                        .tree = text(loader, 6)});
}

static void read_uncompiled(Loader *loader)
{
    Uncompiled uncompiled = {.host = text(loader, 0),
                             .variant = number(loader, 1),
                             .extent = (UncompiledExtent)number(loader, 2),
                             .lines = number(loader, 3),
                             .changed_lines = number(loader, 4),
                             .cause = text(loader, 5)};

    if (points_into(loader, uncompiled.variant, loader->experiment->variants))
        uncompiled_record(loader->experiment, &uncompiled);
}

static void read_reach(Loader *loader)
{
    reach_record(loader->experiment, &(Reach){.variant = text(loader, 0),
                                              .workload = text(loader, 1),
                                              .changed_lines = number(loader, 2),
                                              .run_lines = number(loader, 3),
                                              .on_base = number(loader, 4),
                                              .why = text(loader, 5)});
}

static void read_build(Loader *loader)
{
    Build *build = ARENA_NEW(loader->arena, Build, 1);

    *build = (Build){.machine = number(loader, 0),
                     .variant = number(loader, 1),
                     .status = (BuildStatus)choice(loader, 2, build_status_names),
                     .key = text(loader, 3),
                     .compiler = text(loader, 4),
                     .binary_sha256 = text(loader, 5),
                     .install_sha256 = text(loader, 6),
                     .pg_config = text(loader, 7),
                     .error = text(loader, 8),
                     .compiled = number(loader, 9),
                     .seconds = real(loader, 10)};
    if (points_into(loader, build->machine, loader->experiment->machines) &&
        points_into(loader, build->variant, loader->experiment->variants))
        g_ptr_array_add(loader->experiment->builds, build);
}

static void read_block(Loader *loader)
{
    g_autoptr(GArray) variants = g_array_new(FALSE, FALSE, sizeof(int));

    split_numbers((const char *)sqlite3_column_text(loader->row, 5), variants);
    Block *block = experiment_add_block(loader->experiment, number(loader, 0), (int)variants->len);

    points_into(loader, block->cell, loader->experiment->cells);
    for (int i = 0; i < block->size; i++) {
        block->variants[i] = g_array_index(variants, int, i);
        points_into(loader, block->variants[i], loader->experiment->variants);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(purpose_names); i++) {
        if (strcmp(purpose_names[i], (const char *)sqlite3_column_text(loader->row, 4)) == 0)
            block->purpose = (BlockPurpose)i;
    }
    block->number = number(loader, 1);
    block->round = number(loader, 2);
    block->group = number(loader, 3);
    block->attempt = number(loader, 6);
    block->done = number(loader, 7);
}

static void add_trial(const Loader *loader, const Trial *trial)
{
    Experiment *experiment = loader->experiment;

    if (points_into(loader, trial->block, experiment->blocks) &&
        points_into(loader, trial->variant, experiment->variants) &&
        points_into(loader, trial->machine, experiment->machines))
        experiment_add_trial(experiment, trial);
}

static void read_trial(Loader *loader)
{
    sqlite3_stmt *row = loader->row;
    sqlite3_stmt *measure = sql_query(loader->store, "measures_of_trial", "l", (gint64)sqlite3_column_int64(row, 0));
    g_autoptr(GArray) probes = g_array_new(FALSE, FALSE, sizeof(Probe));
    Trial trial = trial_empty();

    trial.block = number(loader, 1);
    trial.attempt = number(loader, 2);
    trial.variant = number(loader, 3);
    trial.machine = number(loader, 4);
    trial.status = (TrialStatus)choice(loader, 5, trial_status_names);
    trial.error = (const char *)sqlite3_column_text(row, 6);
    trial.transactions = sqlite3_column_int64(row, 7);
    trial.failed = sqlite3_column_int64(row, 8);
    trial.retried = sqlite3_column_int64(row, 9);
    trial.ended_at = sqlite3_column_double(row, 10);
    trial.seconds = sqlite3_column_double(row, 11);
    trial.settings = (const char *)sqlite3_column_text(row, 12);
    trial.profile = (const char *)sqlite3_column_text(row, 13);
    trial.answer = (const char *)sqlite3_column_text(row, 14);
    trial.plan = (const char *)sqlite3_column_text(row, 15);
    trial.results = (const char *)sqlite3_column_text(row, 16);
    trial.call_graph = (const char *)sqlite3_column_text(row, 17);
    trial.trace = (const char *)sqlite3_column_text(row, 18);
    trial.probes = probes;
    while (sql_step(loader->store, measure)) {
        const char *name = (const char *)sqlite3_column_text(measure, 0);
        Metric metric = metric_find(name);

        if (metric < N_METRICS)
            trial.values[metric] = sqlite3_column_double(measure, 1);
        else
            trial_add_probe(&trial, name, sqlite3_column_double(measure, 1));
    }
    add_trial(loader, &trial);
}

static void read_brief_trials(Loader *loader)
{
    Metric metric = experiment_metric(loader->experiment);
    Trial trial = trial_empty();

    loader->row = sql_query(loader->store, "brief_trials", "ls", loader->key, metric_names[metric]);
    while (sql_step(loader->store, loader->row)) {
        double value = real(loader, 5);

        trial.block = number(loader, 0);
        trial.attempt = number(loader, 1);
        trial.variant = number(loader, 2);
        trial.machine = number(loader, 3);
        trial.status = (TrialStatus)choice(loader, 4, trial_status_names);
        trial.values[metric] = value > 0 ? value : NAN;
        add_trial(loader, &trial);
    }
}

/* Checks the rows without keeping them, so that any number fits in memory. Returns how many trials there are. */
static int check_blocks_and_trials(Loader *loader)
{
    const Experiment *experiment = loader->experiment;
    g_autoptr(GArray) variants = g_array_new(FALSE, FALSE, sizeof(int));
    int blocks = 0, trials = 0;

    for (loader->row = sql_query(loader->store, "blocks", "l", loader->key); sql_step(loader->store, loader->row);
         blocks++) {
        split_numbers((const char *)sqlite3_column_text(loader->row, 5), g_array_set_size(variants, 0));
        intact(loader, sqlite3_column_int64(loader->row, 8) == blocks);
        points_into(loader, number(loader, 0), experiment->cells);
        for (guint i = 0; i < variants->len; i++)
            points_into(loader, g_array_index(variants, int, i), experiment->variants);
    }
    for (loader->row = sql_query(loader->store, "trial_places", "l", loader->key);
         sql_step(loader->store, loader->row);) {
        intact(loader, sqlite3_column_type(loader->row, 3) != SQLITE_NULL);
        points_into(loader, number(loader, 1), experiment->variants);
        points_into(loader, number(loader, 2), experiment->machines);
        /* In a search, the baseline has trials only in confirmation blocks. */
        if (experiment_is_tuning(experiment) && number(loader, 1) == 0 && number(loader, 3) && !loader->store->error)
            error_set(&loader->store->error, ERROR_INPUT, "the trials of search %s do not fit its grid",
                      experiment->id);
        trials++;
    }
    return trials;
}

static void read_decision(Loader *loader)
{
    experiment_add_decision(loader->experiment, text(loader, 0), (DecisionKind)choice(loader, 1, decision_names),
                            text(loader, 2));
}

static const char *find(Store *store, Arena *arena, const char *which, ExperimentKind kind)
{
    sqlite3_stmt *row = sql_query(store, "find", "ss", which, kind_names[kind]);
    bool found = sql_step(store, row), exact = !which || (found && sqlite3_column_int(row, 1));
    const char *id = found ? sql_text(arena, row, 0) : NULL;

    if (found && !exact && sql_step(store, row))
        error_set(&store->error, ERROR_INPUT, "several experiments start with \"%s\"\nhint: See \"pgjoust list\".",
                  which);
    if (!found && !store->error && which)
        error_set(&store->error, ERROR_INPUT, "%s has no experiment \"%s\"\nhint: See \"pgjoust list\".", store->path,
                  which);
    if (!found && !store->error)
        error_set(&store->error, ERROR_INPUT, "%s has no experiment yet\nhint: Start one with \"pgjoust %s\".",
                  store->path, kind_names[kind == KIND_ANY ? KIND_COMPARE : kind]);
    return id;
}

static Experiment *load(Store *store, const char *which, ExperimentKind kind, Extent extent, int *trials,
                        GError **error)
{
    static const struct {
        const char *query;
        void (*read)(Loader *);
    } tables[] = {
        {"files", read_file},
        {"experiment", read_experiment},
        {"variants", read_variant},
        {"constants", read_constant},
        {"axes", read_axis},
        {"machines", read_machine},
        {"facts", read_fact},
        {"cells", read_cell},
        {"builds", read_build},
        {"blocks", read_block},
        {"trials", read_trial},
        {"decisions", read_decision},
        {"methods", read_method},
        {"look_plans", read_look_plan},
        {"provenances", read_provenance},
        {"variant_reaches", read_reach},
        {"uncompiled", read_uncompiled},
    };
    g_autoptr(Experiment) experiment = experiment_new();
    Loader loader = {
        .store = store, .experiment = experiment, .arena = experiment->arena, .files = arena_list(experiment->arena)};

    sql_begin(store, false, NULL);
    experiment->id =
        extent == LOAD_BRIEF ? arena_copy(experiment->arena, which) : find(store, experiment->arena, which, kind);
    loader.key = sql_key(store, experiment->id);
    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++) {
        if (extent == LOAD_OUTLINE && (tables[i].read == read_block || tables[i].read == read_trial))
            continue;
        if (extent == LOAD_BRIEF && tables[i].read == read_trial && !store->error) {
            read_brief_trials(&loader);
            continue;
        }
        for (loader.row = sql_query(store, tables[i].query, "l", loader.key); sql_step(store, loader.row);)
            tables[i].read(&loader);
    }
    if (extent == LOAD_OUTLINE)
        *trials = check_blocks_and_trials(&loader);
    intact(&loader, list_length(experiment->variants) > 0);
    EACH (Cell, cell, experiment->cells)
        intact(&loader, cell->first_looks);
    return sql_end(store, error) ? g_steal_pointer(&experiment) : NULL;
}

Experiment *store_load(Store *store, const char *which, ExperimentKind kind, GError **error)
{
    return load(store, which, kind, LOAD_WHOLE, NULL, error);
}

Experiment *store_load_brief(Store *store, const char *id, GError **error)
{
    return load(store, id, KIND_ANY, LOAD_BRIEF, NULL, error);
}

Experiment *store_load_outline(Store *store, int *trials, GError **error)
{
    return load(store, NULL, KIND_ANY, LOAD_OUTLINE, trials, error);
}

const char *store_find(Store *store, Arena *arena, const char *which, GError **error)
{
    sql_begin(store, false, NULL);
    const char *id = find(store, arena, which, KIND_ANY);

    return sql_end(store, error) ? id : NULL;
}

bool store_guard_inputs(Store *store, const char *id, GError **error)
{
    gint64 key = sql_begin(store, false, id);

    for (sqlite3_stmt *row = sql_query(store, "export_file", "l", key); sql_step(store, row);) {
        const char *path = (const char *)sqlite3_column_text(row, 1);

        if (g_path_is_absolute(path))
            guard_input(path, &store->error);
    }
    return sql_end(store, error);
}

GPtrArray *store_list(Store *store, Arena *arena, int limit, GError **error)
{
    GPtrArray *list = arena_list(arena);

    sql_begin(store, false, NULL);
    for (sqlite3_stmt *row = sql_query(store, "list", "i", limit); sql_step(store, row);) {
        Summary *summary = ARENA_NEW(arena, Summary, 1);
        const char *id = sql_text(arena, row, 0);

        *summary = (Summary){.id = id,
                             .name = sql_text(arena, row, 1),
                             .kind = (ExperimentKind)text_index(kind_names, sql_text(arena, row, 2)),
                             .state = claim_state(store, id, sql_text(arena, row, 3)),
                             .created_at = sqlite3_column_double(row, 4),
                             .trials = sqlite3_column_int(row, 5)};
        g_ptr_array_add(list, summary);
    }
    return sql_end(store, error) ? list : NULL;
}

GPtrArray *store_last_facts(Store *store, Arena *arena, const char *address, GError **error)
{
    GPtrArray *facts = arena_list(arena);

    sql_begin(store, false, NULL);
    for (sqlite3_stmt *row = sql_query(store, "last_facts", "s", address); sql_step(store, row);)
        pairs_set(arena, facts, sql_text(arena, row, 0), sql_text(arena, row, 1));
    return sql_end(store, error) ? facts : NULL;
}

bool store_is_cancelled(Store *store, const char *id)
{
    gint64 key = sql_begin(store, false, id);
    sqlite3_stmt *row = sql_query(store, "state", "l", key);
    bool cancelled =
        sql_step(store, row) && text_index(state_names, (const char *)sqlite3_column_text(row, 0)) == STATE_CANCELLED;

    return sql_end(store, NULL) && cancelled;
}
