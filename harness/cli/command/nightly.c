/* The nightly command, and its timer. */
#include "harness/cli/command.h"

#include "harness/cli/design.h"
#include "harness/cli/output.h"
#include "harness/cli/schedule.h"
#include "harness/cli/stored.h"
#include "harness/history/alert.h"
#include "harness/history/automatic.h"
#include "harness/history/history.h"
#include "harness/history/nightly.h"
#include "harness/report/history/dashboard.h"
#include "harness/report/history/pages.h"

static GPtrArray *read_watches(const Call *call)
{
    GPtrArray *watches = arena_list(call->arena), *paths = arena_list(call->arena);

    EACH (char, argument, call->arguments) {
        const char *path = arena_take(call->arena, files_resolve(argument, NULL));
        g_autoptr(GError) error = NULL;

        if (list_add_once(paths, path)) {
            Design *design = design_from_file(call, argument, KIND_ANY, &error);

            watch_add(call->arena, watches, argument, design, &error);
        }
    }
    return watches;
}

static bool write_timer(const Call *call, GError **error)
{
    GPtrArray *paths = arena_list(call->arena);

    EACH (Watch, watch, read_watches(call)) {
        if (watch->unusable)
            return error_set(error, ERROR_INPUT, "%s", watch->unusable);
    }
    EACH (char, path, call->arguments)
        g_ptr_array_add(paths, arena_take(call->arena, files_resolve(path, NULL)));
    return schedule_write(call, paths, error);
}

/* The exit code for a regression takes precedence over that for a failure. */
static void set_status(Call *call, const Watch *watch)
{
    bool gate = call_flag(call, "fail-on-regression"), unproven = gate && !watch->failed && !watch->complete;

    if (unproven)
        notify(call->notifier, NOTICE_WARNING, "%s was not measured in full, so --fail-on-regression fails",
               watch->name);
    if (gate && findings_count_regressions(watch->raised))
        call->status = EXIT_REGRESSION;
    else if ((watch->failed || unproven) && call->status == EXIT_DONE)
        call->status = EXIT_FAILED;
}

/* Prints the outcomes, writes the dashboard and sends the alerts. A failure of one does not stop the next. */
static bool publish(Call *call, const Workspace *workspace, const Channels *channels, const GPtrArray *watches,
                    GError **error)
{
    const char *folder = call_flag(call, "dashboard");
    bool ok = output_document(call, page_outcomes(call->arena, watches), error);

    EACH (Watch, watch, watches)
        set_status(call, watch);
    if (!interrupt_check(ok ? error : NULL))
        return false;
    ok = (!folder || dashboard_write(workspace, folder, HISTORY_NIGHTS, ok ? error : NULL)) && ok;
    return alert_send(workspace, channels, watches, ok ? error : NULL) && ok;
}

bool command_nightly(Call *call, GError **error)
{
    Channels channels = {call_flag(call, "webhook"), call_flag(call, "notify")};
    double seconds;

    if (!schedule_check(call, &seconds, error) || !alert_check(&channels, error))
        return false;
    if (call_flag(call, "timer"))
        return write_timer(call, error);
    if (!output_check(call, false, error))
        return false;

    Workspace workspace = stored_workspace(call, true, error);

    if (!workspace.store)
        return false;
    g_autoptr(FileLock) lock = automatic_lock(workspace.store, "nightly", error);

    if (!lock)
        return false;
    const GPtrArray *watches = read_watches(call);

    nightly_run(&workspace, watches, seconds);
    return publish(call, &workspace, &channels, watches, error);
}
