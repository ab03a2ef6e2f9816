/* The nightly command, and its timer. */
#include "harness/cli/command.h"

#include <string.h>

#include "harness/base/units.h"
#include "harness/cli/design.h"
#include "harness/cli/output.h"
#include "harness/cli/stored.h"
#include "harness/history/alert.h"
#include "harness/history/history.h"
#include "harness/history/nightly.h"
#include "harness/history/timer.h"
#include "harness/matrix/matrix.h"
#include "harness/report/history/dashboard.h"
#include "harness/report/history/pages.h"

#define DEFAULT_TIME "02:00"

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

/* This command line, to be run from any folder and with a bare environment. */
static GPtrArray *timer_words(const Call *call, GError **error)
{
    static const char *const paths[] = {"repo", "dashboard", "webhook", "db", NULL};
    static const char *const own[] = {"timer", "at", "output", NULL};
    char *program = arena_take(call->arena, g_file_read_link("/proc/self/exe", NULL));
    GPtrArray *words = arena_list(call->arena);

    if (!program && !(program = arena_take(call->arena, g_find_program_in_path("pgjoust")))) {
        error_set(error, ERROR_FAILED, "could not find this program's path\nhint: Put pgjoust on PATH.");
        return NULL;
    }
    g_ptr_array_add(words, program);
    g_ptr_array_add(words, "nightly");
    EACH (char, path, call->arguments)
        g_ptr_array_add(words, arena_take(call->arena, files_resolve(path, NULL)));
    EACH (Flag, flag, command_flags(call->arena, call->command)) {
        if (g_strv_contains(own, flag->name))
            continue;
        EACH (Pair, given, call->given) {
            const char *value =
                g_strv_contains(paths, flag->name) ? matrix_absolute(call->arena, given->value) : given->value;

            if (strcmp(given->name, flag->name) == 0)
                g_ptr_array_add(words, arena_printf(call->arena, "--%s%s%s", flag->name, flag->value ? "=" : "",
                                                    flag->value ? value : ""));
        }
    }
    if (!call_flag(call, "db"))
        g_ptr_array_add(words, arena_printf(call->arena, "--db=%s", stored_path(call)));
    return words;
}

static bool write_timer(const Call *call, GError **error)
{
    const char *kind = call_flag(call, "timer"), *log = arena_take(call->arena, files_data_path("nightly.log"));
    Timer timer;

    if (strcmp(kind, "systemd") != 0 && strcmp(kind, "cron") != 0)
        return error_at(error, "--timer", "\"%s\" is neither systemd nor cron", kind);
    if (!timer_parse_time(call_flag(call, "at") ? call_flag(call, "at") : DEFAULT_TIME, &timer, error) ||
        !(timer.words = timer_words(call, error)))
        return false;

    const GPtrArray *watches = read_watches(call);

    EACH (Watch, watch, watches) {
        if (watch->unusable)
            return error_set(error, ERROR_INPUT, "%s", watch->unusable);
    }
    if (strcmp(kind, "systemd") == 0)
        return timer_write_units(call->arena, &timer, call_flag(call, "output"), call->notifier, error);
    const char *line = timer_cron_line(call->arena, &timer, log, error);

    return line && files_make_parent(log, error) && output_text(call, line, error);
}

/* A regression outranks a failure. */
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
    const char *budget = call_flag(call, "budget");
    double seconds = 0;

    if (budget && (!parse_duration(budget, &seconds) || seconds <= 0 || seconds > 1e9))
        return error_at(error, "--budget", "nightly takes a time such as 6h, not \"%s\"", budget);
    if (call_flag(call, "at") && !call_flag(call, "timer"))
        return error_set(error, ERROR_INPUT, "--at is for --timer");
    if (!alert_check(&channels, error))
        return false;
    if (call_flag(call, "timer"))
        return write_timer(call, error);
    if (!output_check(call, false, error))
        return false;

    Workspace workspace = stored_workspace(call, true, error);
    g_autoptr(FileLock) lock = workspace.store ? nightly_lock(workspace.store, error) : NULL;

    if (!lock)
        return false;
    const GPtrArray *watches = read_watches(call);

    nightly_run(&workspace, watches, seconds);
    return publish(call, &workspace, &channels, watches, error);
}
