/* Which data a trial starts from, and getting it made. */
#include "harness/runner/run.h"

#include <string.h>

#include "harness/base/text.h"
#include "harness/base/units.h"
#include "harness/load/load.h"
#include "harness/load/setup.h"
#include "harness/load/sql_text.h"
#include "harness/load/trial_result.h"
#include "harness/load/work_settings.h"
#include "harness/matrix/variables.h"
#include "harness/plan/trust.h"
#include "harness/runner/request.h"

/* Workloads share data if only other variables differ. */
static void add_setup(Arena *arena, const Workload *workload, DataRequest *request)
{
    GPtrArray *variables = arena_list(arena), *texts = arena_list(arena), *inputs = arena_list(arena);

    request->setup = setup_to_run(arena, request_file_text(arena, workload->setup));
    EACH (InputFile, data, workload->setup->data)
        g_ptr_array_add(inputs, (void *)data->sha256);
    request->inputs = texts_of(inputs);
    EACH (Pair, variable, workload->variables) {
        if (workload->test || !variables_in_setup(workload, variable->name))
            continue;
        g_ptr_array_add(variables, variable);
        g_ptr_array_add(texts, arena_printf(arena, "%s=%s", variable->name, variable->value));
    }
    request->variables = texts_of(texts);
    request->after_setup = setup_closing_script(arena, workload, variables);
}

static DataRequest describe_contents(Arena *arena, const Workload *workload, const Cell *cell)
{
    const Driver *driver = workload->driver;
    DataRequest request = {.initdb_options = texts_of(workload->initdb),
                           .scale = cell->scale,
                           .vacuum = workload->vacuum && (workload->setup || driver->setup_arguments)};

    if (workload->setup)
        add_setup(arena, workload, &request);
    if (driver->setup_arguments)
        request.loader = driver_command(arena, driver, driver->setup_arguments(arena, workload));
    return request;
}

static Trust trust_in(Arena *arena, const Worker *worker, const Variant *variant)
{
    return trust_of(arena, worker->run->experiment, worker->run->trees, variant);
}

/* Whether one variant's programs may make the data of another. */
static bool may_serve(const Worker *worker, const Variant *maker, const Variant *user)
{
    g_autoptr(Arena) arena = arena_new();

    return trust_serves(trust_in(arena, worker, maker), trust_in(arena, worker, user));
}

static char *data_key(const Worker *worker, const DataRequest *contents, const Variant *maker,
                      const GPtrArray *settings, bool own, Trust trust)
{
    g_autofree char *options = build_options_format(&maker->spec->build);
    g_auto(Message) all = {0};
    Buffer bytes = {0};

    record_encode(&DataRequest_spec, contents, &all);
    message_add(&all, "format", own ? maker->tree : maker->data_format);
    message_add(&all, "realm", trust.realm);
    message_add(&all, "guest", trust.guest);
    message_add(&all, "build", options);
    message_add(&all, "libraries", worker->libraries);
    /* A prefix may have been built anew, from any source. */
    if (maker->spec->installed && worker->builds[maker->index])
        message_add(&all, "prefix", worker->builds[maker->index]->key);
    EACH (InputFile, extension, maker->spec->extensions)
        message_add(&all, "extension", extension->sha256);
    EACH (Pair, setting, settings) {
        if (own || setting_shapes_data(setting->name, contents->setup))
            message_add(&all, setting->name, setting->value);
    }
    message_encode(&all, &bytes);
    char *key = g_compute_checksum_for_data(G_CHECKSUM_SHA256, (const guchar *)bytes.data, bytes.size);

    buffer_clear(&bytes);
    key[20] = '\0';
    return key;
}

/* Whose pgbench and psql a variant's server gets. */
static const Variant *driver_of(const Experiment *experiment, const Variant *variant)
{
    return experiment->matrix->pgbench == CLIENT_OF_VARIANT ? variant : list_at(experiment->variants, 0);
}

static bool add_programs(Worker *worker, const Variant *variant, const Variant *driver, ServerRequest *request,
                         GError **error)
{
    const Build *client = prepare_build(worker, driver, error);
    const Build *server = client ? prepare_build(worker, variant, error) : NULL;

    if (!server)
        return false;
    request->server = server->key;
    request->client = client->key;
    return true;
}

static GPtrArray *settings_of(Arena *arena, Worker *worker, const Cell *cell, const Variant *variant)
{
    WITH_LOCK(worker->run);

    return experiment_settings(arena, worker->run->experiment, cell, variant);
}

/* psql names the file and the line, under the name that the agent gave the file. */
static bool refuse_setup(const Workload *workload, const Variant *maker, const Logs *logs, GError **error)
{
    static const char mark[] = "psql:setup.sql:";
    g_autofree char *output = text_printable(or_empty(logs->errors));
    g_autoptr(GRegex) first_error = g_regex_new("^psql:.*?: (ERROR|FATAL|error):", G_REGEX_MULTILINE, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    int start = 0;

    if (g_regex_match(first_error, output, 0, &match))
        g_match_info_fetch_pos(match, 0, &start, NULL);
    char *rest = g_strchomp(output + start);
    int line = g_str_has_prefix(rest, mark) ? (int)g_ascii_strtoll(rest + strlen(mark), &rest, 10) : 0;
    const InputFile *source = input_source(workload->setup, &line);
    g_autofree char *place =
        source->path && line ? g_strdup_printf("%s:%d", source->path, line) : g_strdup(source->origin);
    g_autofree char *where = line ? g_strdup_printf(", in the statement that ends on line %d", line) : g_strdup("");

    return error_at(error, place,
                    "variant \"%s\" could not make the data of workload \"%s\", at step \"setup\"%s\n%s%s", maker->name,
                    workload->name, where, rest + (line ? strspn(rest, ": ") : 0), sql_error_hint(rest));
}

static bool make_data(Worker *worker, const Cell *cell, const Variant *maker, const DataRequest *request,
                      GError **error)
{
    g_autofree char *doing = g_strdup_printf("making the data of %s", cell->workload);
    g_autoptr(Arena) arena = arena_new();
    DataResult result;
    double start = clock_seconds();
    const InputFile *setup = experiment_workload(worker->run->experiment, cell)->setup;

    if (!worker_upload(worker, setup ? setup->data : NULL, error) ||
        !worker_job(worker, arena, JOB_DATA, request, doing, &result, error))
        return false;
    const char *step = or_empty(result.logs.step);

    if (result.status == MADE_OK)
        notify(worker->run->notifier, NOTICE_EVENT, "%s: made the data of %s in %s", worker->options.label,
               cell->workload, format_duration(clock_seconds() - start).text);
    if (result.status != MADE_FAILED) {
        DataSize size = {.data_mb = (double)result.data_mb,
                         .room_mb = (double)result.room_mb,
                         .after_setup = g_intern_string(or_empty(result.after_setup))};

        g_hash_table_insert(worker->data_sets, g_strdup(request->common.data), g_memdup2(&size, sizeof size));
        return true;
    }

    g_autofree char *lines = trial_result_last_lines(&result.logs), *hang = worker_explain_hang(&result.hang);
    g_autofree char *failure =
        g_strdup_printf("variant \"%s\" could not make the data of workload \"%s\", at step \"%s\"\n%s%s", maker->name,
                        cell->workload, step, lines, hang + (*hang && !*lines));

    if (strcmp(step, "setup") == 0 && !*hang && !result.crashed)
        return refuse_setup(experiment_workload(worker->run->experiment, cell), maker, &result.logs, error);
    /* A grid point is dropped by the caller, once the baseline has shown that the workload is not the cause. */
    return (maker->point != NO_POINT || prepare_record_failure(worker, maker, failure, error)) &&
           error_set(error, ERROR_FAILED, "%s", failure);
}

/* Gets the data that `maker` would make for itself. */
static bool ensure_data(Worker *worker, const Cell *cell, const Variant *maker, char **key, GError **error)
{
    const Experiment *experiment = worker->run->experiment;
    const Variant *baseline = list_at(experiment->variants, 0);
    bool own = experiment->matrix->data == DATA_OWN;
    g_autoptr(Arena) arena = arena_new();
    DataRequest request = describe_contents(arena, experiment_workload(experiment, cell), cell);
    const GPtrArray *settings = settings_of(arena, worker, cell, maker);
    const char *usual = arena_take(
        arena, data_key(worker, &request, baseline, settings_of(arena, worker, cell, baseline), own, (Trust){0}));

    /* Data that the baseline shares is made by the baseline, whichever variant needs it first. */
    if (may_serve(worker, baseline, maker) &&
        strcmp(usual, arena_take(arena, data_key(worker, &request, maker, settings, own, (Trust){0}))) == 0) {
        maker = baseline;
        settings = settings_of(arena, worker, cell, baseline);
    }
    *key = data_key(worker, &request, maker, settings, own, trust_in(arena, worker, maker));
    if (g_hash_table_contains(worker->data_sets, *key))
        return true;
    request.common.data = *key;
    request.experiment = experiment->id;
    request_set_settings(arena, &request.common, settings);
    const Variant *driver = may_serve(worker, baseline, maker) ? driver_of(experiment, maker) : maker;

    return add_programs(worker, maker, driver, &request.common, error) &&
           make_data(worker, cell, maker, &request, error);
}

static bool note_unshared(Worker *worker, const Variant *variant, const Variant *maker, GError **error)
{
    const char *why = may_serve(worker, maker, variant) ? "does not start on" : "may not, in the sandbox, be given";
    g_autofree char *text = g_strdup_printf("Variant %s %s the data of %s, so it has data of its own.",
                                            variant->spec->name, why, maker->spec->name);
    WITH_LOCK(worker->run);

    EACH (Decision, decision, worker->run->experiment->decisions) {
        if (strcmp(decision->detail, text) == 0)
            return true;
    }
    notify(worker->run->notifier, NOTICE_WARNING, "%s", text);
    return run_decide(worker->run, "", DECISION_WARNING, text, error);
}

/* Asks the variant's own server, with a block that has no phases. */
static bool can_open(Worker *worker, const Cell *cell, const Variant *variant, const char *key, bool *opens,
                     GError **error)
{
    g_autoptr(Arena) arena = arena_new();
    SideRequest side = {.common.data = key,
                        .instances = {.items = &(InstanceRequest){.role = ROLE_PRIMARY}, .count = 1},
                        .work = "self-timed"};
    BlockRequest request = request_block(arena, &(TrialOrder){.cell = cell}, "");
    BlockResult result;
    void *known;

    if (!add_programs(worker, variant, driver_of(worker->run->experiment, variant), &side.common, error))
        return false;
    const char *pair = arena_printf(arena, "%s %s", side.common.server, key);

    if (g_hash_table_lookup_extended(worker->openable, pair, NULL, &known)) {
        *opens = known != NULL;
        return true;
    }
    request_set_settings(arena, &side.common, settings_of(arena, worker, cell, variant));
    request.sides.items = &side;
    request.sides.count = 1;
    if (!worker_job(worker, arena, JOB_BLOCK, &request, "opening the shared data", &result, error))
        return false;
    *opens = result.sides.count && result.sides.items[0].status == RUN_OK;
    g_hash_table_insert(worker->openable, g_strdup(pair), *opens ? worker : NULL);
    return true;
}

/*
 * With "data: shared", the matrix's first variant makes the data for all that can start on it, the reference included.
 */
static bool choose_data(Worker *worker, const Cell *cell, const Variant *variant, char **key, GError **error)
{
    const Experiment *experiment = worker->run->experiment;
    const Variant *first = list_at(experiment->variants, matrix_baseline(experiment->matrix));
    bool opens = strcmp(variant->data_format, first->data_format) == 0 &&
                 build_options_equal(&variant->spec->build, &first->spec->build);

    if (experiment->matrix->data != DATA_SHARED)
        return ensure_data(worker, cell, variant, key, error);
    if (!may_serve(worker, first, variant))
        return ensure_data(worker, cell, variant, key, error) && note_unshared(worker, variant, first, error);
    if (!ensure_data(worker, cell, first, key, error) ||
        (!opens && !can_open(worker, cell, variant, *key, &opens, error)))
        return false;
    if (opens)
        return true;
    g_clear_pointer(key, g_free);
    return ensure_data(worker, cell, variant, key, error) && note_unshared(worker, variant, first, error);
}

bool prepare_trial(Worker *worker, Arena *arena, const Cell *cell, const Variant *variant, ServerRequest *request,
                   GError **error)
{
    g_autofree char *key = NULL;

    if (!add_programs(worker, variant, driver_of(worker->run->experiment, variant), request, error) ||
        !choose_data(worker, cell, variant, &key, error))
        return false;
    const DataSize *data = g_hash_table_lookup(worker->data_sets, key);
    const Matrix *matrix = worker->run->experiment->matrix;
    const Workload *workload = matrix_workload(matrix, cell->workload);

    if (workload->setup && (!setup_check(matrix, workload, data->after_setup, error) ||
                            !work_settings_check_objects(workload, data->after_setup, error)))
        return false;
    request->data = arena_copy(arena, key);
    request_set_settings(arena, request, settings_of(arena, worker, cell, variant));
    return true;
}
