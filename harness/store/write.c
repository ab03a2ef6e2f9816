#include "harness/store/sql.h"

#include "harness/base/units.h"
#include "harness/matrix/node.h"
#include "harness/model/look_plan.h"
#include "harness/model/provenance.h"
#include "harness/model/reach.h"

static char *join_numbers(const int *numbers, int count)
{
    GString *text = g_string_new(NULL);

    for (int i = 0; i < count; i++)
        g_string_append_printf(text, "%s%d", i ? " " : "", numbers[i]);
    return g_string_free(text, FALSE);
}

static void add_ingredients(Store *store, gint64 key, const Variant *variant, const char *kind, const GPtrArray *pairs)
{
    for (int i = 0; i < list_length(pairs); i++) {
        const Pair *pair = list_at(pairs, i);

        SQL_RUN(store, "add_ingredient", "lisiss", key, variant->index, kind, i, pair->name, pair->value);
    }
}

static void add_variant(Store *store, gint64 key, const Variant *variant)
{
    const VariantSpec *spec = variant->spec;
    g_autofree char *build = build_options_format(&spec->build);

    SQL_RUN(store, "add_variant", "lississss", key, variant->index, variant->name, spec->name, variant->point,
            variant->commit, variant->tree, variant->data_format, build);
    add_ingredients(store, key, variant, "constant", variant->constants);
    add_ingredients(store, key, variant, "setting", spec->settings);
    for (int i = 0; i < list_length(spec->patches); i++) {
        const InputFile *patch = list_at(spec->patches, i);

        SQL_RUN(store, "add_ingredient", "lisiss", key, variant->index, "patch", i, patch->path, patch->sha256);
    }
}

static void add_decision(Store *store, gint64 key, const Decision *decision)
{
    SQL_RUN(store, "add_decision", "ldsss", key, clock_epoch(), decision->host, decision_names[decision->kind],
            decision->detail);
}

bool store_add_experiment(Store *store, const Experiment *experiment, GError **error)
{
    const Matrix *matrix = experiment->matrix;
    g_autofree char *yaml = node_to_yaml(matrix->document);
    g_autofree char *looks = join_numbers((int *)experiment->looks->data, (int)experiment->looks->len);

    g_assert(!experiment_is_external(experiment));
    if (!privacy_admit(store, yaml, error))
        return false;
    sql_begin(store, true, NULL);
    SQL_RUN(store, "add_experiment", "ssssdsssisi", experiment->id, matrix->name, kind_names[experiment->kind],
            state_names[experiment->state], experiment->created_at, pgjoust_version(), experiment->source, yaml,
            matrix->seed, looks, experiment->comparisons);
    gint64 key = sqlite3_last_insert_rowid(store->db);

    EACH (InputFile, file, matrix->files) {
        SQL_RUN(store, "add_content", "sb", file->sha256, file->content);
        SQL_RUN(store, "add_file", "lss", key, file->path, file->sha256);
    }
    EACH (Variant, variant, experiment->variants)
        add_variant(store, key, variant);
    for (int number = 0; number < list_length(experiment->axes); number++) {
        const Constant *axis = list_at(experiment->axes, number);

        for (int i = 0; i < list_length(axis->values.list); i++) {
            const char *value = list_at(axis->values.list, i);

            SQL_RUN(store, "add_axis", "liissi", key, number, i, axis->name, value, g_str_equal(value, axis->present));
        }
    }
    EACH (Provenance, from, experiment->provenances)
        SQL_RUN(store, "add_provenance", "lsssssis", key, from->spec, from->key, from->value, from->version,
                from->title, from->patched, from->tree);
    EACH (Reach, reach, experiment->reaches)
        SQL_RUN(store, "add_variant_reach", "lssiiis", key, reach->variant, reach->workload, reach->changed_lines,
                reach->run_lines, reach->on_base, reach->why);
    EACH (Decision, decision, experiment->decisions)
        add_decision(store, key, decision);
    return sql_end(store, error);
}

bool store_delete_experiment(Store *store, const char *id, GError **error)
{
    gint64 key = sql_begin(store, true, id);

    SQL_RUN(store, "delete_experiment", "l", key);
    return sql_end(store, error);
}

bool store_set_state(Store *store, const char *id, ExperimentState state, GError **error)
{
    gint64 key = sql_begin(store, true, id);

    SQL_RUN(store, "set_state", "ls", key, state_names[state]);
    return sql_end(store, error);
}

bool store_add_machine(Store *store, const Experiment *experiment, const Machine *machine, GError **error)
{
    gint64 key = sql_begin(store, true, experiment->id);

    SQL_RUN(store, "add_machine", "liss", key, machine->index, machine->host, machine->address);
    EACH (Pair, fact, machine->facts)
        SQL_RUN(store, "add_fact", "liss", key, machine->index, fact->name, fact->value);
    return sql_end(store, error);
}

bool store_add_build(Store *store, const Experiment *experiment, const Build *build, GError **error)
{
    gint64 key = sql_begin(store, true, experiment->id);

    SQL_RUN(store, "add_build", "liisssssssid", key, build->machine, build->variant, build_status_names[build->status],
            build->key, build->compiler, build->binary_sha256, build->install_sha256, build->pg_config, build->error,
            build->compiled, build->seconds);
    return sql_end(store, error);
}

bool store_put_uncompiled(Store *store, const Experiment *experiment, const Uncompiled *uncompiled, GError **error)
{
    gint64 key = sql_begin(store, true, experiment->id);

    SQL_RUN(store, "put_uncompiled", "lsiiiis", key, uncompiled->host, uncompiled->variant, (int)uncompiled->extent,
            uncompiled->lines, uncompiled->changed_lines, uncompiled->cause);
    return sql_end(store, error);
}

bool store_add_decision(Store *store, const Experiment *experiment, const Decision *decision, GError **error)
{
    add_decision(store, sql_begin(store, true, experiment->id), decision);
    return sql_end(store, error);
}

static void put_look_plan(Store *store, gint64 key, const Cell *cell, const LookPlan *plan)
{
    const StatsLooks *looks = &plan->looks;

    SQL_RUN(store, "put_look_plan", "liiiidi", key, cell->index, plan->number, plan->after, plan->limit,
            plan->precision, plan->trials);
    SQL_RUN(store, "delete_looks", "lii", key, cell->index, plan->number);
    for (int i = 0; i < looks->count; i++)
        SQL_RUN(store, "add_look", "liiidi", key, cell->index, plan->number, looks->blocks[i], plan->shares[i],
                looks->planned && i >= looks->planned);
}

bool store_add_cells(Store *store, const Experiment *experiment, int first, GError **error)
{
    gint64 key = sql_begin(store, true, experiment->id);

    for (int i = first; i < list_length(experiment->cells); i++) {
        const Cell *cell = list_at(experiment->cells, i);

        SQL_RUN(store, "add_cell", "lissiii", key, i, cell->host, cell->workload, cell->clients, cell->threads,
                cell->scale);
        put_look_plan(store, key, cell, cell->first_looks);
    }
    SQL_RUN(store, "set_comparisons", "li", key, experiment->comparisons);
    return sql_end(store, error);
}

bool store_set_method(Store *store, Experiment *experiment, const Cell *cell, const Method *method, GError **error)
{
    Cell *own = list_at(experiment->cells, cell->index), before = *own;
    gint64 key = sql_begin(store, true, experiment->id);

    experiment_set_method(experiment, own, method);
    const Method *set = own->method;

    SQL_RUN(store, "put_method", "lisdddiiisiii", key, own->index, method_names[set->kind], set->turn, set->warmup,
            set->duration, set->colocated, set->padded, set->spare_wal_mb, set->why_not, set->executions, set->sliced,
            set->limit);
    put_look_plan(store, key, own, own->first_looks);
    if (sql_end(store, error))
        return true;
    own->method = before.method;
    own->first_looks = before.first_looks;
    return false;
}

bool store_extend(Store *store, const Experiment *experiment, GError **error)
{
    gint64 key = sql_begin(store, true, experiment->id);

    EACH (Cell, cell, experiment->cells) {
        if (cell->extended_looks)
            put_look_plan(store, key, cell, cell->extended_looks);
    }
    SQL_RUN(store, "set_state", "ls", key, state_names[experiment->state]);
    return sql_end(store, error);
}

bool store_put_blocks(Store *store, const Experiment *experiment, int first, int count, GError **error)
{
    gint64 key = sql_begin(store, true, experiment->id);

    for (int i = first; i < first + count; i++) {
        const Block *block = list_at(experiment->blocks, i);
        g_autofree char *variants = join_numbers(block->variants, block->size);

        SQL_RUN(store, "put_block", "liiiiissii", key, i, block->cell, block->number, block->round, block->group,
                purpose_names[block->purpose], variants, block->attempt, block->done);
    }
    return sql_end(store, error);
}

bool store_add_trial(Store *store, const Experiment *experiment, const Trial *trial, const GPtrArray *outputs,
                     const GPtrArray *progress, GError **error)
{
    gint64 experiment_key = sql_begin(store, true, experiment->id);

    SQL_RUN(store, "add_trial", "liiiissllldd", experiment_key, trial->block, trial->attempt, trial->variant,
            trial->machine, trial_status_names[trial->status], trial->error, trial->transactions, trial->failed,
            trial->retried, trial->ended_at, trial->seconds);
    gint64 key = sqlite3_last_insert_rowid(store->db);

    for (int i = 0; i < N_METRICS; i++) {
        if (trial->values[i] > 0)
            SQL_RUN(store, "add_measure", "lsd", key, metric_names[i], trial->values[i]);
    }
    for (guint i = 0; trial->probes && i < trial->probes->len; i++) {
        const Probe *probe = &g_array_index(trial->probes, Probe, i);

        SQL_RUN(store, "add_measure", "lsd", key, probe->name, probe->value);
    }
    EACH (ProgressPoint, point, progress)
        SQL_RUN(store, "add_progress", "lddd", key, point->second, point->tps, point->latency);
    EACH (Pair, output, outputs)
        SQL_RUN(store, "add_output", "lss", key, output->name, output->value);
    const char *const texts[][2] = {{"settings", trial->settings}, {"profile", trial->profile},
                                    {"answer", trial->answer},     {"plan", trial->plan},
                                    {"results", trial->results},   {"call_graph", trial->call_graph},
                                    {"trace", trial->trace}};

    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
        if (texts[i][1])
            SQL_RUN(store, "add_output", "lss", key, texts[i][0], texts[i][1]);
    }
    return sql_end(store, error);
}
