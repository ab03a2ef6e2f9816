/* Commands on stored experiments: report, recommend, list, show and cancel. */
#include "harness/cli/stored.h"

#include <string.h>

#include "harness/base/text.h"
#include "harness/base/units.h"
#include "harness/cli/output.h"
#include "harness/matrix/matrix.h"

#define CANCEL_SECONDS 120

const char *stored_path(const Call *call)
{
    const char *named = call_flag(call, "db");

    return arena_take(call->arena, named ? files_resolve(named, NULL) : files_data_path("results.db"));
}

Store *stored_open(const Call *call, bool create, GError **error)
{
    return arena_own(call->arena, store_open_notifying(stored_path(call), create, call->notifier, error),
                     (GDestroyNotify)store_close);
}

Experiment *stored_load(const Call *call, Store *store, const char *which, ExperimentKind kind, GError **error)
{
    return store ? arena_own(call->arena, store_load(store, which, kind, error), (GDestroyNotify)experiment_free)
                 : NULL;
}

const char *stored_command(const Call *call, const char *verb, const Experiment *experiment)
{
    g_autofree char *db = call_flag(call, "db") ? text_shell_word(call_flag(call, "db")) : NULL;

    return arena_printf(call->arena, "pgjoust %s %s%s%s", verb, experiment->id, db ? " --db " : "", db ? db : "");
}

/* Those that the arguments name, each once, or the newest. */
static Report *analyse_named(const Call *call, ExperimentKind kind, GError **error)
{
    Store *store = stored_open(call, false, error);
    GPtrArray *experiments = arena_list(call->arena), *ids = arena_list(call->arena);

    for (int i = 0; i < MAX(list_length(call->arguments), 1); i++) {
        const char *which = call->arguments->len ? list_at(call->arguments, i) : NULL;
        Experiment *experiment = stored_load(call, store, which, which ? KIND_ANY : kind, error);

        if (!experiment)
            return NULL;
        if (kind != KIND_ANY && experiment->kind != kind) {
            error_set(error, ERROR_INPUT, "experiment %s searched no constants\nhint: See \"pgjoust %s\".",
                      experiment->id, kind_names[kind]);
            return NULL;
        }
        if (!g_ptr_array_find_with_equal_func(ids, experiment->id, g_str_equal, NULL))
            g_ptr_array_add(experiments, experiment);
        g_ptr_array_add(ids, (void *)experiment->id);
    }
    return output_analyse(call, experiments, error);
}

bool command_report(Call *call, GError **error)
{
    const Report *report = analyse_named(call, KIND_ANY, error);

    return report && output_report(call, report, error);
}

bool command_recommend(Call *call, GError **error)
{
    Report *report = analyse_named(call, KIND_TUNE, error);

    if (report)
        report->recommendation = true;
    return report && output_report(call, report, error);
}

bool command_list(Call *call, GError **error)
{
    Store *store = stored_open(call, false, error);
    const GPtrArray *summaries = store ? store_list(store, call->arena, -1, error) : NULL;
    Document *document = document_new(call->arena);
    Part *table = document_table(document, NULL, "llllrl");

    DOCUMENT_ROW(document, table, "id", "started", "kind", "state", "trials", "name");
    EACH (Summary, summary, summaries)
        DOCUMENT_ROW(document, table, summary->id, format_time(summary->created_at).text, kind_names[summary->kind],
                     state_names[summary->state], arena_printf(call->arena, "%d", summary->trials), summary->name);
    return summaries && output_document(call, document, error);
}

/* A file that has changed since, or is gone, is written anew from the database, and the matrix names that copy. */
static bool pin_file(const Call *call, Node *document, const InputFile *file, GError **error)
{
    g_autoptr(GBytes) now = g_file_test(file->path, G_FILE_TEST_IS_REGULAR) ? files_read(file->path, NULL) : NULL;
    g_autofree char *place =
        g_strndup(file->path, matrix_is_url(file->path) ? strcspn(file->path, "?#") : strlen(file->path));
    g_autofree char *name = g_path_get_basename(place);

    if (now && g_bytes_equal(now, file->content))
        return true;
    const char *copy =
        arena_take(call->arena, files_data_path(arena_printf(call->arena, "files/%.12s/%s", file->sha256, name)));

    node_replace_text(document, file->path, copy);
    notify(call->notifier, NOTICE_EVENT, "%s is not as it was, so the matrix names a copy", file->path);
    return files_write(copy, g_bytes_get_data(file->content, NULL), g_bytes_get_size(file->content), 0666, error);
}

bool command_show(Call *call, GError **error)
{
    const Experiment *experiment =
        stored_load(call, stored_open(call, false, error), list_at(call->arguments, 0), KIND_ANY, error);

    if (!experiment)
        return false;
    Node *document = experiment->matrix->document;

    if (experiment_is_foreign(experiment))
        notify(call->notifier, NOTICE_WARNING,
               "experiment %s was imported\nhint: Its matrix can run any command as you. Read it, its patches and its "
               "scripts before you run it.",
               experiment->id);
    node_remove(document, "small");
    if (experiment->matrix->reference)
        node_get(document, "reference")->text = ((Variant *)list_at(experiment->variants, 0))->commit;
    EACH (Variant, variant, experiment->variants) {
        Node *node = variant->spec->rev ? node_get(node_get(document, "variants"), variant->spec->name) : NULL;

        if (variant->commit && (node || !variant->spec->rev))
            matrix_put_text(experiment->arena, node ? node : document, node ? "rev" : "source.base", "",
                            variant->commit);
    }
    EACH (InputFile, file, experiment->matrix->files) {
        if (!pin_file(call, document, file, error))
            return false;
    }
    g_autofree char *yaml = node_to_yaml(document);

    if (text_has_credentials(yaml))
        notify(call->notifier, NOTICE_WARNING,
               "a URL's password or token is left out\nhint: Put it back before you run the matrix.");
    return output_text(call,
                       arena_printf(call->arena, "# Experiment %s (%s). \"pgjoust %s\" repeats it.\n%s", experiment->id,
                                    state_names[experiment->state], experiment_is_tuning(experiment) ? "tune" : "run",
                                    arena_take(call->arena, text_without_credentials(yaml))),
                       error);
}

/* The process that runs it looks at its state every second, and holds the claim until its hosts are quiet. */
bool command_cancel(Call *call, GError **error)
{
    Store *store = stored_open(call, false, error);
    const Experiment *experiment = stored_load(call, store, list_at(call->arguments, 0), KIND_ANY, error);

    if (!experiment)
        return false;
    if (experiment->state == STATE_FINISHED)
        return error_set(error, ERROR_INPUT, "experiment %s has finished already", experiment->id);
    if (!store_set_state(store, experiment->id, STATE_CANCELLED, error))
        return false;
    for (double end = clock_seconds() + CANCEL_SECONDS; clock_seconds() < end;) {
        g_autoptr(FileLock) claim = store_claim(store, experiment->id, NULL);

        if (claim) {
            notify(call->notifier, NOTICE_EVENT, "experiment %s has stopped; \"%s\" would finish it", experiment->id,
                   stored_command(call, "resume", experiment));
            return true;
        }
        if (!interrupt_sleep(0.1, error))
            return false;
    }
    return error_set(error, ERROR_FAILED, "experiment %s is marked as cancelled, but its process has not stopped yet",
                     experiment->id);
}
