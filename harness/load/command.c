/* One of the variant's own client programs, which the agent times from its start to its end. */
#include "harness/load/action.h"

#include <string.h>

static bool check_program(const Workload *workload, const GPtrArray *words, GError **error)
{
    const char *program = list_at(words, 0);

    return g_regex_match_simple("^\\w[\\w.-]*$", program, G_REGEX_DOLLAR_ENDONLY, 0) ||
           error_at(error, workload->origin,
                    "\"%s\" is not the name of one of PostgreSQL's programs\nhint: Give the name alone, such as "
                    "pg_dump. Each variant runs its own.",
                    program);
}

static bool check(const Workload *workload, GError **error)
{
    EACH (GPtrArray, words, workload->earlier) {
        if (!check_program(workload, words, error))
            return false;
    }
    return check_program(workload, workload->command, error) &&
           (strcmp(workload->protocol, "simple") == 0 ||
            error_at(error, workload->origin, "a command takes no \"protocol\""));
}

static gboolean replace_variable(const GMatchInfo *match, GString *out, void *variables)
{
    g_autofree char *whole = g_match_info_fetch(match, 0);
    const char *value = pairs_get(variables, whole + 1);

    g_string_append(out, value ? value : whole);
    return FALSE;
}

/* These print measurements, or a server's files, which differ between any two runs or builds. */
static bool prints_a_result(const char *program)
{
    static const char *const others[] = {
        "pgbench",   "pg_test_fsync", "pg_test_timing", "pg_basebackup", "pg_waldump", "pg_controldata",
        "pg_config", "pg_isready",    "pg_upgrade",     "pg_rewind",     NULL};

    return !g_strv_contains(others, program);
}

/* An argument that comes to nothing is left out, so that one variant can have an option that the other lacks. */
static Action *add_program(const Actions *actions, const Workload *workload, ActionList list, const GPtrArray *words)
{
    g_autoptr(GRegex) variable = g_regex_new("(?<!:):\\w+", G_REGEX_RAW, 0, NULL);
    Action *action = actions_add(actions, list, VERB_PROGRAM, NULL);

    EACH (char, word, words) {
        char *text = arena_take(actions->arena, g_regex_replace_eval(variable, word, -1, 0, 0, replace_variable,
                                                                     workload->variables, NULL));

        if (*text || !*word)
            g_ptr_array_add(action->words, text);
    }
    return action;
}

static void add_work(const Actions *actions, const Load *load, ActionList list)
{
    const Workload *workload = load->workload;

    EACH (GPtrArray, words, workload->earlier)
        add_program(actions, workload, LIST_BEFORE, words);
    add_program(actions, workload, list, workload->command)->answer = prints_a_result(list_at(workload->command, 0));
}

const Driver command_driver = {
    .name = "command",
    .check = check,
    .scale = driver_given_scale,
    .tables_mb = pgbench_tables_mb,
    .add_work = add_work,
};
