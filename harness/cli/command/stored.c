/* The commands on stored experiments: report, recommend, list, show and cancel. */
#include "harness/cli/stored.h"

#include "harness/base/text.h"
#include "harness/base/units.h"
#include "harness/cli/output.h"
#include "harness/matrix/edit.h"
#include "harness/matrix/secrets.h"
#include "harness/plan/trust.h"

/* The report of the experiments that the arguments name, each once, or else of the newest. */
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
        if (list_add_once(ids, experiment->id))
            g_ptr_array_add(experiments, experiment);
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

bool command_show(Call *call, GError **error)
{
    const Experiment *experiment =
        stored_load(call, stored_open(call, false, error), list_at(call->arguments, 0), KIND_ANY, error);

    if (!experiment)
        return false;
    if (experiment_is_foreign(experiment))
        notify(call->notifier, NOTICE_WARNING,
               "experiment %s was imported\nhint: Its matrix can run any command as you. Read it, its patches and its "
               "scripts before you run it.",
               experiment->id);
    trust_mark_document(experiment);
    if (!matrix_pin(experiment, call->notifier, error))
        return false;
    if (matrix_hide_credentials(call->arena, experiment->matrix->document))
        notify(call->notifier, NOTICE_WARNING,
               "a URL's password or token is left out\nhint: Put it back before you run the matrix.");
    return output_text(call,
                       arena_printf(call->arena, "# Experiment %s (%s). \"pgjoust %s\" repeats it.\n%s", experiment->id,
                                    state_names[experiment->state], experiment_is_tuning(experiment) ? "tune" : "run",
                                    arena_take(call->arena, node_to_yaml(experiment->matrix->document))),
                       error);
}

bool command_cancel(Call *call, GError **error)
{
    Store *store = stored_open(call, false, error);
    const Experiment *experiment = stored_load(call, store, list_at(call->arguments, 0), KIND_ANY, error);

    if (!experiment || !launch_cancel(store, experiment, error))
        return false;
    notify(call->notifier, NOTICE_EVENT, "experiment %s has stopped; \"%s\" would finish it", experiment->id,
           stored_command(call, "resume", experiment));
    return true;
}
