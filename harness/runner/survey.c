#include "harness/runner/survey.h"

#include <string.h>

#include "harness/base/text.h"
#include "harness/load/load.h"
#include "harness/load/trial_result.h"
#include "harness/matrix/node.h"
#include "harness/runner/run.h"

#define FILES_PER_NOTICE 50

static void add_text(GChecksum *sum, const char *text)
{
    g_checksum_update(sum, (const guchar *)text, (gssize)strlen(text) + 1);
}

const char *survey_fingerprint(Arena *arena, const Matrix *matrix, const Workload *workload)
{
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA256);
    Node *node = node_copy(arena, node_get(node_get(matrix->document, "workloads"), workload->family));
    const InputFile *files[] = {workload->setup, workload->statement, workload->reset};

    for (const char *const *key =
             (const char *const[]){"about", "releases", "sweep", "variables", "setup", "statement", "reset", NULL};
         *key; key++)
        node_remove(node, *key);
    add_text(sum, arena_take(arena, node_to_yaml(node)));
    for (const GPtrArray *const *pairs =
             (const GPtrArray *const[]){workload->own_values, workload->variables, matrix->settings, NULL};
         *pairs; pairs++)
        add_text(sum, arena_take(arena, pairs_format(*pairs, "\n")));
    for (size_t i = 0; i < G_N_ELEMENTS(files); i++)
        add_text(sum, files[i] ? files[i]->sha256 : workload->fresh ? "fresh" : "");
    EACH (InputFile, script, load_scripts(arena, workload))
        add_text(sum, script->sha256);
    return arena_copy(arena, g_checksum_get_string(sum));
}

static const char *key_of(Arena *arena, const Worker *worker, const Workload *workload)
{
    const Experiment *experiment = worker->run->experiment;
    const Variant *variant = list_at(experiment->variants, 0);
    g_autofree char *settings = pairs_format(variant->spec->settings, "\n"),
                    *variables = pairs_format(variant->spec->variables, "\n");
    g_autofree char *all = g_strjoin(
        "\n", worker->builds[0]->key, workload->kind->has_clients ? list_at(experiment->matrix->clients, 0) : "",
        survey_fingerprint(arena, experiment->matrix, workload), settings, variables, NULL);

    return arena_printf(arena, "%.20s", arena_take(arena, g_compute_checksum_for_string(G_CHECKSUM_SHA256, all, -1)));
}

/* With a NULL file, it only asks which counts the host has. */
static bool ask(Worker *worker, Arena *arena, const GPtrArray *keys, const SurveyFile *file, ReachResult *result,
                GError **error)
{
    const char *doing = arena_printf(arena, "reading the counts of %s", file ? file->path : "the workloads");
    GPtrArray *ranges = arena_list(arena);

    for (guint i = 0; file && i < file->spans->len; i++) {
        const LineSpan *span = &g_array_index(file->spans, LineSpan, i);

        g_ptr_array_add(ranges, (void *)arena_printf(arena, "%d %d", span->first, span->first + span->count - 1));
    }
    ReachRequest request = {.server = worker->builds[0]->key,
                            .counts_keys = texts_of(keys),
                            .file = file ? file->path : NULL,
                            .last_line = file ? file->last_line : 0,
                            .ranges = texts_of(ranges)};

    return worker_job(worker, arena, JOB_REACH, &request, doing, result, error) &&
           (result->counts.count == keys->len || error_set(error, ERROR_FAILED, "the agent's result lacks a workload"));
}

static bool count_workload(Worker *worker, const Cell *cell, const char *key, GError **error)
{
    const Experiment *experiment = worker->run->experiment;
    SideOrder side = {.variant = list_at(experiment->variants, 0), .counts_key = key};
    g_autoptr(Arena) arena = arena_new();
    const Workload *workload = workload_for(arena, experiment_workload(experiment, cell), side.variant->spec);
    TrialOrder order = {.aim = AIM_COVERAGE,
                        .matrix = experiment->matrix,
                        .cell = cell,
                        .method = worker_method(worker, cell, AIM_COVERAGE),
                        .host_threads = 1,
                        .seed = 1};
    BlockResult result;

    if (!block_submit(worker, arena, NULL, &order, &side, 1,
                      arena_printf(arena, "counting the lines of %s", workload->name), &result, error))
        return false;
    Trial trial = trial_result_read(arena, workload, result.sides.items, &order).trial;

    return trial_is_ok(&trial) ||
           error_at(error, workload->origin, "workload \"%s\" ended as \"%s\" on the coverage build\n%s",
                    workload->name, trial_status_names[trial.status], trial.error);
}

static bool count_missing(Worker *worker, Survey *survey, const GPtrArray *keys, GError **error)
{
    const Run *run = worker->run;
    g_autoptr(Arena) arena = arena_new();
    ReachResult known;
    int missing = 0;

    if (!ask(worker, arena, keys, NULL, &known, error))
        return false;
    for (size_t i = 0; i < known.counts.count; i++)
        missing += !known.counts.items[i].cached;
    if (missing)
        notify(run->notifier, NOTICE_EVENT, "%s: running %d workload%s on the coverage build", worker->options.label,
               missing, plural(missing));
    EACH (Cell, cell, run->experiment->cells) {
        g_autoptr(GError) cause = NULL;

        if (known.counts.items[cell->index].cached || survey->runs[cell->index].error ||
            count_workload(worker, cell, list_at(keys, cell->index), &cause))
            continue;
        if (!survey->tolerant || !error_is(cause, ERROR_INPUT)) {
            g_propagate_error(error, g_steal_pointer(&cause));
            return false;
        }
        survey->runs[cell->index].error = arena_copy(survey->arena, cause->message);
        notify(run->notifier, NOTICE_WARNING, "left out: %s", cause->message);
    }
    return true;
}

/* The same line may come once for each object that has it. */
static GHashTable *read_counts(Arena *arena, const char *text)
{
    GHashTable *counts =
        *text ? arena_own(arena, g_hash_table_new_full(NULL, NULL, NULL, g_free), (GDestroyNotify)g_hash_table_unref)
              : NULL;

    for (char *rest = (char *)text; g_ascii_isdigit(*rest); rest += *rest == '\n') {
        void *line = GINT_TO_POINTER((int)g_ascii_strtoll(rest, &rest, 10));

        if (!g_hash_table_contains(counts, line))
            g_hash_table_insert(counts, line, g_new0(double, 1));
        *(double *)g_hash_table_lookup(counts, line) += g_ascii_strtod(rest, &rest);
    }
    return counts;
}

static void read_file(Survey *survey, SurveyFile *file, const ReachResult *result)
{
    file->code = ARENA_NEW(survey->arena, bool, file->last_line + 1);
    file->runs = ARENA_NEW(survey->arena, GHashTable *, result->counts.count);
    for (char *rest = (char *)or_empty(result->code_lines); g_ascii_isdigit(*rest); rest += *rest == '\n') {
        gint64 line = g_ascii_strtoll(rest, &rest, 10);

        if (line <= file->last_line)
            file->code[line] = true;
    }
    for (size_t i = 0; i < result->counts.count; i++)
        file->runs[i] = read_counts(survey->arena, or_empty(result->counts.items[i].lines));
}

bool survey_serve(Worker *worker, GError **error)
{
    Survey *survey = worker->run->survey;
    const Experiment *experiment = worker->run->experiment;
    GPtrArray *keys = arena_list(survey->arena);
    g_autoptr(Arena) arena = arena_new();
    ReachResult result;

    EACH (Workload, workload, experiment->matrix->workloads)
        g_ptr_array_add(keys, (void *)key_of(survey->arena, worker, workload));
    if (!count_missing(worker, survey, keys, error) || !ask(worker, arena, keys, NULL, &result, error))
        return false;
    for (int i = 0; i < list_length(keys); i++) {
        survey->runs[i].seconds = (double)result.counts.items[i].size_us / 1e6;
        if (!result.counts.items[i].cached && !survey->runs[i].error)
            return error_set(error, ERROR_FAILED,
                             "the coverage build wrote no counts for workload \"%s\"\ndetail: That needs Linux, and "
                             "gcc with its gcov.",
                             ((Workload *)list_at(experiment->matrix->workloads, i))->name);
    }
    guint files = g_hash_table_size(survey->files), done = 0;
    GHashTableIter each;

    g_hash_table_iter_init(&each, survey->files);
    for (void *file; g_hash_table_iter_next(&each, NULL, &file); done++) {
        g_autoptr(Arena) scratch = arena_new();

        if (done % FILES_PER_NOTICE == 0 && files > 1)
            notify(worker->run->notifier, NOTICE_EVENT, "%s: reading the counts of changed files, %u of %u",
                   worker->options.label, done + 1, files);
        if (!ask(worker, scratch, keys, file, &result, error))
            return false;
        read_file(survey, file, &result);
    }
    return true;
}

bool survey_run(Survey *survey, Experiment *experiment, const Trees *trees, const Notifier *notifier, GError **error)
{
    g_autoptr(Store) store = store_open_scratch(error);

    return store && store_add_experiment(store, experiment, error) &&
           runner_survey(experiment, trees, store, notifier, survey, error);
}
