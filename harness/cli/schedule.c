#include "harness/cli/schedule.h"

#include <string.h>

#include "harness/base/text.h"
#include "harness/base/units.h"
#include "harness/cli/output.h"
#include "harness/cli/stored.h"
#include "harness/history/timer.h"
#include "harness/matrix/matrix.h"

#define DEFAULT_TIME "02:00"

bool schedule_check(const Call *call, double *seconds, GError **error)
{
    const char *budget = call_flag(call, "budget");

    *seconds = 0;
    if (budget && (!parse_duration(budget, seconds) || *seconds <= 0 || *seconds > 1e9))
        return error_at(error, "--budget", "%s takes a time such as 6h, not \"%s\"", call->command->name, budget);
    return !call_flag(call, "at") || call_flag(call, "timer") || error_set(error, ERROR_INPUT, "--at is for --timer");
}

/* This command line, to be run from any folder and with a bare environment. */
static GPtrArray *timer_words(const Call *call, const GPtrArray *arguments, GError **error)
{
    static const char *const paths[] = {"repo", "dashboard", "webhook", "db", "matrix", NULL};
    static const char *const own[] = {"timer", "at", "output", NULL};
    char *program = arena_take(call->arena, g_file_read_link("/proc/self/exe", NULL));
    GPtrArray *words = arena_list(call->arena);

    if (!program)
        program = arena_take(call->arena, g_find_program_in_path("pgjoust"));
    if (!program) {
        error_set(error, ERROR_FAILED, "could not find this program's path\nhint: Put pgjoust on PATH.");
        return NULL;
    }
    g_ptr_array_add(words, program);
    g_ptr_array_add(words, (void *)call->command->name);
    g_ptr_array_extend(words, (GPtrArray *)arguments, NULL, NULL);
    EACH (Flag, flag, call->flags) {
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

bool schedule_write(const Call *call, const GPtrArray *arguments, GError **error)
{
    const char *kind = call_flag(call, "timer");
    const char *log =
        arena_take(call->arena, files_data_path(arena_printf(call->arena, "%s.log", call->command->name)));
    Timer timer;

    if (strcmp(kind, "systemd") != 0 && strcmp(kind, "cron") != 0)
        return error_at(error, "--timer", "\"%s\" is neither systemd nor cron", kind);
    if (!timer_parse_time(call_flag(call, "at") ? call_flag(call, "at") : DEFAULT_TIME, &timer, error))
        return false;
    timer.words = timer_words(call, arguments, error);
    if (!timer.words)
        return false;
    if (strcmp(kind, "systemd") == 0)
        return timer_write_units(call->arena, &timer, call_flag(call, "output"), call->notifier, error);
    const char *line = timer_cron_line(call->arena, &timer, log, error);

    return line && files_make_parent(log, error) && output_text(call, line, error);
}
