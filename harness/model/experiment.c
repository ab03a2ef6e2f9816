#include "harness/model/experiment.h"

#include <math.h>
#include <string.h>

#include "harness/base/units.h"

static const char *version = PGJOUST_VERSION;

const char *pgjoust_version(void)
{
    return version;
}

void pgjoust_set_commit(const char *commit)
{
    g_autofree char *text = g_strdup_printf(PGJOUST_VERSION " (commit %s)", commit);

    version = g_intern_string(text);
}

Experiment *experiment_new(void)
{
    Arena *arena = arena_new();
    Experiment *experiment = ARENA_NEW(arena, Experiment, 1);

    *experiment = (Experiment){
        .arena = arena,
        .measured_by = version,
        .looks = arena_own(arena, g_array_new(FALSE, FALSE, sizeof(int)), (GDestroyNotify)g_array_unref),
        .axes = arena_list(arena),
        .variants = arena_list(arena),
        .cells = arena_list(arena),
        .machines = arena_list(arena),
        .builds = arena_list(arena),
        .blocks = arena_list(arena),
        .trials = arena_list(arena),
        .trials_by_cell = arena_list(arena),
        .decisions = arena_list(arena),
        .provenances = arena_list(arena),
        .reaches = arena_list(arena),
        .uncompiled = arena_list(arena),
    };
    return experiment;
}

void experiment_free(Experiment *experiment)
{
    if (experiment)
        arena_free(experiment->arena);
}

static void *append(Experiment *experiment, GPtrArray *list, const void *item, gsize size)
{
    void *copy = arena_own(experiment->arena, g_memdup2(item, size), g_free);

    g_ptr_array_add(list, copy);
    return copy;
}

Variant *experiment_add_variant(Experiment *experiment, const char *name)
{
    Variant variant = {.name = arena_copy(experiment->arena, name),
                       .index = list_length(experiment->variants),
                       .constants = arena_list(experiment->arena),
                       .point = NO_POINT};

    return append(experiment, experiment->variants, &variant, sizeof variant);
}

Cell *experiment_add_cell(Experiment *experiment)
{
    return append(experiment, experiment->cells, &(Cell){.index = list_length(experiment->cells)}, sizeof(Cell));
}

Machine *experiment_add_machine(Experiment *experiment)
{
    Machine machine = {.index = list_length(experiment->machines), .facts = arena_list(experiment->arena)};

    return append(experiment, experiment->machines, &machine, sizeof machine);
}

Block *experiment_add_block(Experiment *experiment, int cell, int size)
{
    Block block = {.index = list_length(experiment->blocks),
                   .cell = cell,
                   .size = size,
                   .variants = ARENA_NEW(experiment->arena, int, size),
                   .attempt = 1};

    return append(experiment, experiment->blocks, &block, sizeof block);
}

Trial trial_empty(void)
{
    Trial trial = {.status = TRIAL_OK, .attempt = 1};

    for (int i = 0; i < N_METRICS; i++)
        trial.values[i] = NAN;
    return trial;
}

Trial *experiment_add_trial(Experiment *experiment, const Trial *trial)
{
    g_assert(trial->block >= 0 && trial->block < list_length(experiment->blocks));
    g_assert(trial->variant >= 0 && trial->variant < list_length(experiment->variants));
    Trial *copy = append(experiment, experiment->trials, trial, sizeof *trial);
    int cell = ((const Block *)list_at(experiment->blocks, trial->block))->cell;

    while (list_length(experiment->trials_by_cell) <= cell)
        g_ptr_array_add(experiment->trials_by_cell, arena_list(experiment->arena));
    g_ptr_array_add(list_at(experiment->trials_by_cell, cell), copy);
    copy->error = arena_copy(experiment->arena, trial->error);
    copy->settings = arena_copy(experiment->arena, trial->settings);
    copy->answer = arena_copy(experiment->arena, trial->answer);
    copy->results = arena_copy(experiment->arena, trial->results);
    copy->plan = arena_copy(experiment->arena, trial->plan);
    copy->profile = arena_copy(experiment->arena, trial->profile);
    copy->call_graph = arena_copy(experiment->arena, trial->call_graph);
    copy->trace = arena_copy(experiment->arena, trial->trace);
    if (trial->probes)
        arena_own(experiment->arena, g_array_ref(trial->probes), (GDestroyNotify)g_array_unref);
    return copy;
}

const GPtrArray *experiment_cell_trials(const Experiment *experiment, const Cell *cell)
{
    return cell->index < list_length(experiment->trials_by_cell) ? list_at(experiment->trials_by_cell, cell->index)
                                                                 : NULL;
}

void experiment_add_decision(Experiment *experiment, const char *host, DecisionKind kind, const char *detail)
{
    Decision decision = {g_intern_string(host), kind, arena_copy(experiment->arena, detail)};

    append(experiment, experiment->decisions, &decision, sizeof decision);
}

const Variant *experiment_baseline(const Experiment *experiment, const Variant *variant)
{
    int baseline = matrix_baseline(experiment->matrix);

    return list_at(experiment->variants, variant->index > baseline ? baseline : 0);
}

bool experiment_is_one_of_many(const Experiment *experiment)
{
    return experiment->kind == KIND_ENTRY || experiment->kind == KIND_RECHECK;
}

bool experiment_is_tuning(const Experiment *experiment)
{
    return experiment->kind == KIND_TUNE;
}

Design experiment_design(const Experiment *experiment)
{
    return (Design){experiment->kind, .matrix = experiment->matrix};
}

bool experiment_is_external(const Experiment *experiment)
{
    return experiment->kind == KIND_IMPORT;
}

bool experiment_is_foreign(const Experiment *experiment)
{
    return experiment_decision(experiment, "", DECISION_IMPORTED) != NULL;
}

const Cell *experiment_cell_of(const Experiment *experiment, const Trial *trial)
{
    const Block *block = list_at(experiment->blocks, trial->block);

    return list_at(experiment->cells, block->cell);
}

const Trial *experiment_explaining_trial(const Experiment *experiment, const Cell *cell, const Variant *variant,
                                         bool traced)
{
    EACH (Trial, trial, experiment_cell_trials(experiment, cell)) {
        if (trial->variant == variant->index && (traced ? trial->trace : trial->call_graph) && trial_is_ok(trial))
            return trial;
    }
    return NULL;
}

const Machine *experiment_machine(const Experiment *experiment, const char *host)
{
    const Machine *latest = NULL;

    EACH (Machine, machine, experiment->machines) {
        if (strcmp(machine->host, host) == 0)
            latest = machine;
    }
    return latest;
}

const Build *experiment_build(const Experiment *experiment, const char *host, int variant)
{
    const Build *latest = NULL;

    EACH (Build, build, experiment->builds) {
        if (build->variant == variant &&
            strcmp(((Machine *)list_at(experiment->machines, build->machine))->host, host) == 0)
            latest = build;
    }
    return latest;
}

const char *experiment_decision(const Experiment *experiment, const char *host, DecisionKind kind)
{
    const char *latest = NULL;

    EACH (Decision, decision, experiment->decisions) {
        if (strcmp(decision->host, host) == 0 && decision->kind == kind)
            latest = decision->detail;
    }
    return latest;
}

GPtrArray *experiment_settings(Arena *arena, const Experiment *experiment, const Cell *cell, const Variant *variant)
{
    const Matrix *matrix = experiment->matrix;
    const Workload *workload = matrix_workload(matrix, cell->workload);
    const GPtrArray *layers[] = {matrix->settings, workload->settings, variant ? variant->spec->settings : NULL};
    GPtrArray *settings = arena_list(arena);
    int most = 0;

    /* It sizes shared memory, so it is the same for every variant and cell of a host. */
    EACH (Cell, other, experiment->cells) {
        if (strcmp(other->host, cell->host) == 0)
            most = MAX(most, other->clients);
    }
    pairs_set(arena, settings, "max_connections",
              arena_printf(arena, "%d", MAX(100, most + workload->background.clients + 10)));
    if (workload->kind->no_autovacuum)
        pairs_set(arena, settings, "autovacuum", "off");
    for (size_t i = 0; i < G_N_ELEMENTS(layers); i++) {
        EACH (Pair, pair, layers[i])
            pairs_set(arena, settings, pair->name, pair->value);
    }
    if (!variant)
        return settings;
    EACH (Pair, pair, variant->constants) {
        const Constant *constant = named_find(matrix->constants, pair->name);

        if (constant->setting)
            pairs_set(arena, settings, constant->setting, pair->value);
    }
    return settings;
}

bool block_has(const Block *block, int variant)
{
    for (int i = 0; i < block->size; i++) {
        if (block->variants[i] == variant)
            return true;
    }
    return false;
}

bool block_only_explains(const Block *block)
{
    return block->purpose >= BLOCK_PROFILE;
}

bool trial_is_unasked(const Experiment *experiment, const Trial *trial)
{
    const Block *block = list_at(experiment->blocks, trial->block);

    return block_only_explains(block) && !(block->purpose == BLOCK_PROFILE && experiment->matrix->profile);
}

bool trial_is_ok(const Trial *trial)
{
    return trial->status == TRIAL_OK;
}

bool trial_is_fatal(const Trial *trial)
{
    return !trial_is_ok(trial) && trial->status != TRIAL_ABORTED;
}

double trial_probe(const Trial *trial, const char *name)
{
    for (guint i = 0; trial->probes && i < trial->probes->len; i++) {
        const Probe *probe = &g_array_index(trial->probes, Probe, i);

        if (strcmp(probe->name, name) == 0)
            return probe->value;
    }
    return NAN;
}

void trial_add_probe(Trial *trial, const char *name, double value)
{
    Probe probe = {g_intern_string(name), value};

    if (isfinite(value))
        g_array_append_val(trial->probes, probe);
}

bool trial_is_current(const Experiment *experiment, const Trial *trial)
{
    return trial->attempt == ((Block *)list_at(experiment->blocks, trial->block))->attempt;
}

const char *machine_fact(const Machine *machine, const char *name)
{
    const char *value = machine ? pairs_get(machine->facts, name) : NULL;

    return value ? value : "unknown";
}

bool machine_has_tool(const Machine *machine, const char *tool)
{
    g_auto(GStrv) tools = g_strsplit(machine_fact(machine, "tools"), " ", -1);

    return g_strv_contains((const char *const *)tools, tool);
}

double facts_number(const GPtrArray *facts, const char *name)
{
    const char *text = pairs_get(facts, name);
    double number;

    return text && parse_number(text, &number) ? number : -1;
}

Metric experiment_metric(const Experiment *experiment)
{
    return metric_find(experiment->matrix->metric);
}

Experiment *experiment_own(Arena *arena, Experiment *experiment)
{
    return arena_own(arena, experiment, (GDestroyNotify)experiment_free);
}

const Cell *experiment_find_cell(const Experiment *experiment, const Cell *like)
{
    EACH (Cell, cell, experiment->cells) {
        if (strcmp(cell->host, like->host) == 0 && strcmp(cell->workload, like->workload) == 0 &&
            cell->clients == like->clients)
            return cell;
    }
    return NULL;
}

const Workload *experiment_workload(const Experiment *experiment, const Cell *cell)
{
    return matrix_workload(experiment->matrix, cell->workload);
}

Metric experiment_cell_metric(const Experiment *experiment, const Cell *cell, Metric metric)
{
    const Workload *workload = experiment_workload(experiment, cell);
    bool of_a_rate = metric == METRIC_TPS || metric == METRIC_LATENCY;

    return workload && !workload->kind->per_second && of_a_rate ? workload->kind->usual_metric : metric;
}
