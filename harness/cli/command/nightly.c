/* The nightly command, and its timer. */
#include "harness/cli/command.h"

#include <string.h>

#include "harness/base/text.h"
#include "harness/base/units.h"
#include "harness/cli/dashboard.h"
#include "harness/cli/design.h"
#include "harness/cli/output.h"
#include "harness/cli/stored.h"
#include "harness/history/alert.h"
#include "harness/history/history.h"
#include "harness/history/nightly.h"
#include "harness/history/timer.h"
#include "harness/matrix/matrix.h"

#define DEFAULT_TIME "02:00"

static const char *absolute(const Call *call, const char *path)
{
    return matrix_is_url(path) ? path : arena_take(call->arena, files_resolve(path, NULL));
}

static Design *design_night(const Call *call, const char *path, const GPtrArray *watches, GError **error)
{
    Call own = *call;

    /* --budget is the whole run's, and no key of a matrix. */
    own.given = arena_list(call->arena);
    EACH (Pair, flag, call->given) {
        if (strcmp(flag->name, "budget") != 0)
            g_ptr_array_add(own.given, flag);
    }
    Design *design = design_from_file(&own, path, KIND_ANY, error);

    if (!design)
        return NULL;
    EACH (Watch, other, watches) {
        if (other->design && strcmp(other->name, design->matrix->name) == 0) {
            error_at(error, path,
                     "%s has the name \"%s\" too\nhint: A history goes by its matrix's name, so give each its own.",
                     other->path, other->name);
            return NULL;
        }
    }
    if (design->kind == KIND_TUNE)
        return design;
    design->kind = KIND_NIGHTLY;
    if (design->matrix->variants->len < 2)
        error_at(
            error, design->matrix->origin,
            "there is nothing to compare with\nhint: Add \"reference\", a fixed tag or commit, or a second variant.");
    else if (design->matrix->blocks.count == 1)
        error_at(error, design->matrix->blocks.origin, "a night needs at least 2 blocks, to know its noise");
    else
        return design;
    return NULL;
}

static GPtrArray *read_watches(const Call *call)
{
    GPtrArray *watches = arena_list(call->arena), *paths = arena_list(call->arena);

    EACH (char, argument, call->arguments) {
        g_autoptr(GError) error = NULL;
        Watch *watch = ARENA_NEW(call->arena, Watch, 1);

        watch->path = arena_take(call->arena, files_resolve(argument, NULL));
        if (g_ptr_array_find_with_equal_func(paths, watch->path, g_str_equal, NULL))
            continue;
        g_ptr_array_add(paths, (void *)watch->path);
        watch->design = design_night(call, argument, watches, &error);
        watch->name = watch->design ? watch->design->matrix->name : watch_file_name(call->arena, watch->path);
        watch->unusable = error ? arena_copy(call->arena, error->message) : NULL;
        g_ptr_array_add(watches, watch);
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
            const char *value = g_strv_contains(paths, flag->name) ? absolute(call, given->value) : given->value;

            if (strcmp(given->name, flag->name) == 0)
                g_ptr_array_add(words, arena_printf(call->arena, "--%s%s%s", flag->name, flag->value ? "=" : "",
                                                    flag->value ? value : ""));
        }
    }
    if (!call_flag(call, "db"))
        g_ptr_array_add(words,
                        arena_printf(call->arena, "--db=%s", arena_take(call->arena, files_data_path("results.db"))));
    return words;
}

/* The service may hold a webhook's URL, so it is the user's alone. */
static bool write_units(const Call *call, const Timer *timer, GError **error)
{
    const char *service = timer_service(call->arena, timer, error), *calendar = timer_calendar(call->arena, timer);
    const char *folder = call_flag(call, "output")
                             ? absolute(call, call_flag(call, "output"))
                             : arena_printf(call->arena, "%s/systemd/user", g_get_user_config_dir());
    const char *stem = arena_printf(call->arena, "%s/" TIMER_UNIT, folder);

    if (!service ||
        !files_write(arena_printf(call->arena, "%s.service", stem), service, strlen(service), 0600, error) ||
        !files_write(arena_printf(call->arena, "%s.timer", stem), calendar, strlen(calendar), 0644, error))
        return false;
    notify(call->notifier, NOTICE_EVENT,
           "wrote %s.service and .timer\nhint: To start it: systemctl --user daemon-reload && systemctl --user enable "
           "--now " TIMER_UNIT ".timer\nhint: To let it run while you are logged out: loginctl enable-linger",
           stem);
    return true;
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
        return write_units(call, &timer, error);
    const char *line = timer_cron_line(call->arena, &timer, log, error);

    return line && files_make_parent(log, error) && output_text(call, line, error);
}

static bool print_outcomes(Call *call, const GPtrArray *watches, GError **error)
{
    Document *document = document_new(call->arena);
    Part *table = document_table(document, NULL, "lllrr");

    DOCUMENT_ROW(document, table, "name", "outcome", "experiment", "regressions", "failures");
    EACH (Watch, watch, watches) {
        int regressions = 0, failures = 0;

        EACH (Finding, finding, watch->raised) {
            bool regression = finding->kind == FINDING_REGRESSION;

            regressions += regression;
            failures += finding_stands(finding);
            if (regression || finding_stands(finding))
                document_add(document, PART_ITEM, "%s: %s.%s%s", watch->name, finding->summary, regression ? " " : "",
                             regression ? finding->detail : "");
        }
        DOCUMENT_ROW(document, table, watch->name, watch->outcome, watch->night ? watch->night : "",
                     arena_printf(call->arena, "%d", regressions), arena_printf(call->arena, "%d", failures));
        bool unproven = call_flag(call, "fail-on-regression") && !watch->failed && !watch->complete;

        if (unproven)
            notify(call->notifier, NOTICE_WARNING, "%s was not measured in full, so --fail-on-regression fails",
                   watch->name);
        if ((watch->failed || unproven) && call->status == EXIT_DONE)
            call->status = EXIT_FAILED;
        if (regressions && call_flag(call, "fail-on-regression"))
            call->status = EXIT_REGRESSION;
    }
    return output_document(call, document, error);
}

/* A matrix that could not be read last time has its finding under its file's name. */
static GPtrArray *names_of(Arena *arena, const GPtrArray *watches)
{
    GPtrArray *names = arena_list(arena);

    EACH (Watch, watch, watches) {
        const char *const both[] = {watch_file_name(arena, watch->path), watch->name};

        for (size_t i = 0; i < G_N_ELEMENTS(both); i++) {
            if (!g_ptr_array_find_with_equal_func(names, both[i], g_str_equal, NULL))
                g_ptr_array_add(names, (void *)both[i]);
        }
    }
    return names;
}

/* Each of these is tried, whatever became of the one before. */
static bool publish(Call *call, const Sweeper *sweeper, const Channels *channels, const GPtrArray *watches,
                    GError **error)
{
    const char *folder = call_flag(call, "dashboard");
    bool ok = print_outcomes(call, watches, error);

    if (!interrupt_check(ok ? error : NULL))
        return false;
    ok = (!folder || dashboard_write(call, sweeper->store, folder, HISTORY_NIGHTS, ok ? error : NULL)) && ok;
    return alert_send(sweeper, channels, names_of(call->arena, watches), ok ? error : NULL) && ok;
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

    Sweeper sweeper = {call->arena, output_check(call, false, error) ? stored_open(call, true, error) : NULL,
                       call->notifier};
    g_autoptr(FileLock) lock = sweeper.store ? store_claim(sweeper.store, "nightly", error) : NULL;

    if (!lock && error_is(*error, ERROR_TRANSIENT)) {
        g_clear_error(error);
        return error_set(error, ERROR_FAILED,
                         "another nightly is still running on this database\nhint: --budget makes one end in time.");
    }
    if (!lock)
        return false;
    const GPtrArray *watches = read_watches(call);

    nightly_run(&sweeper, watches, seconds);
    return publish(call, &sweeper, &channels, watches, error);
}
