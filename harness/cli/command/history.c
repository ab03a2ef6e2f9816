/* The history command. */
#include "harness/cli/output.h"
#include "harness/cli/stored.h"
#include "harness/report/history/dashboard.h"
#include "harness/report/history/pages.h"

static bool show_one(const Call *call, Store *store, int nights, PageOptions options, GError **error)
{
    const char *name = list_at(call->arguments, 0);
    const History *history = history_load(call->arena, store, name, nights, error);

    if (history && !history->nights->len && !history->findings->len)
        return error_set(error, ERROR_INPUT,
                         "nightly has run no matrix named \"%s\"\nhint: \"pgjoust history\" lists those that it has.",
                         name);
    return history &&
           output_document(call, output_wants_rows(call) ? page_history_rows(history) : page_history(history, options),
                           error);
}

static bool show_all(const Call *call, Store *store, int nights, PageOptions options, GError **error)
{
    const GPtrArray *histories = history_load_all(call->arena, store, nights, error);

    return histories && output_document(call,
                                        output_wants_rows(call) ? page_overview_rows(call->arena, histories)
                                                                : page_overview(call->arena, histories, options),
                                        error);
}

bool command_history(Call *call, GError **error)
{
    const char *folder = call_flag(call, "dashboard");
    int nights = HISTORY_NIGHTS;

    if (!call_integer(call, "nights", 1, 1000000, &nights, error) || !output_check(call, false, error))
        return false;
    if (folder && call->arguments->len)
        return error_set(error, ERROR_INPUT, "a dashboard has every matrix, so name none");

    PageOptions options = {call_flag(call, "details"), .plots = output_format(call)->has_plots};
    Workspace workspace = stored_workspace(call, false, error);

    if (!workspace.store)
        return false;
    if (folder)
        return dashboard_write(&workspace, folder, nights, error);
    return (call->arguments->len ? show_one : show_all)(call, workspace.store, nights, options, error);
}
