#include "harness/load/work_settings.h"

#include <string.h>

#include "harness/base/text.h"
#include "harness/load/replica.h"
#include "harness/load/setup.h"
#include "harness/load/sql_effects.h"

typedef struct {
    const InputFile *file; /* NULL for a command */
    const char *object;    /* the name of what the set-up has made, if this is its definition */
    const char *sql;
    bool runs_strings;
} Code;

static bool refuse(Arena *arena, const Workload *workload, const Code *code, const char *place, const char *name,
                   const SqlSet *set, GError **error)
{
    const char *where =
        code->object ? arena_printf(arena, "\ndetail: That is in %s, which the work may run.", code->object) : "";

    if (set->is_computed)
        return error_at(error, place,
                        "workload \"%s\" sets a setting whose name is computed, and so may undo the values of %s that "
                        "are compared%s\nhint: Write the setting's name out.",
                        workload->family, name, where);
    return error_at(error, place,
                    "workload \"%s\" sets %s, and so undoes the values that are compared%s\nhint: Take it out there, "
                    "or give it the value of a variable, and vary that instead.",
                    workload->family, name, where);
}

/* What a reset undoes again does not reach the statement. */
static bool check_code(Arena *arena, const Workload *workload, const Code *code, GError **error)
{
    GPtrArray *names = arena_list(arena);

    g_ptr_array_extend(names, workload->varied_settings, NULL, NULL);
    if (workload_streams(workload))
        list_add_once(names, "synchronous_commit");
    EACH (char, name, names) {
        EACH (SqlSet, set, sql_find_sets(arena, code->sql, name, code->runs_strings)) {
            const char *place =
                code->file ? input_place(arena, code->file, code->object ? 0 : set->line) : workload->origin;

            if (code->file && code->file == workload->reset && !code->object && !set->lasts)
                continue;
            if (list_contains(workload->varied_settings, name))
                return refuse(arena, workload, code, place, name, set, error);
            if (!set->is_computed && !replica_check_setting(workload, place, name, set->value, error))
                return false;
        }
    }
    return true;
}

static const char *sql_of(Arena *arena, const InputFile *file)
{
    return sql_without_comments(arena, or_empty(input_text(arena, file)));
}

/* An option's dashes start no comment, and in any other command than psql the quotes may be a shell's. */
static Code command_code(Arena *arena, const Workload *workload)
{
    g_autoptr(GString) text = g_string_new(NULL);

    EACH (char, argument, workload->command)
        g_string_append_printf(text, "%s;\n", argument);
    g_string_replace(text, "--", "  ", 0);
    return (Code){.sql = arena_copy(arena, text->str),
                  .runs_strings = !g_regex_match_simple("^(\\S*/)?psql;", text->str, G_REGEX_RAW, 0)};
}

/* The library's SQL changes a setting only to time the change itself. */
static bool check_work(Arena *arena, const Workload *workload, bool runs_strings, GError **error)
{
    GPtrArray *files = arena_list(arena);
    Code command = command_code(arena, workload);

    EACH (Script, script, workload->scripts) {
        if (script->file)
            g_ptr_array_add(files, script->file);
    }
    if (workload->statement && !workload->library)
        g_ptr_array_add(files, workload->statement);
    if (workload->session)
        g_ptr_array_add(files, workload->session);
    if (workload->statement && workload->reset)
        g_ptr_array_add(files, workload->reset);
    EACH (InputFile, file, files) {
        Code code = {.file = file, .sql = sql_of(arena, file), .runs_strings = runs_strings};

        if (!check_code(arena, workload, &code, error))
            return false;
    }
    command.runs_strings |= runs_strings;
    return check_code(arena, workload, &command, error);
}

static bool is_at_stake(const Workload *workload)
{
    return workload->varied_settings->len || workload_streams(workload);
}

bool work_settings_check(const Workload *workload, GError **error)
{
    g_autoptr(Arena) arena = arena_new();

    return !is_at_stake(workload) || check_work(arena, workload, false, error);
}

/* A variable may hold a name. A driver's own scripts are taken to write. */
static bool may_run(Arena *arena, const Workload *workload, const char *ways)
{
    g_autoptr(GString) work = g_string_new(command_code(arena, workload).sql);

    if (workload->command->len && g_regex_match_simple("(^|\\s)(-\\w*f|file\\b)|<", work->str, G_REGEX_RAW, 0))
        return true;
    EACH (Script, script, workload->scripts)
        g_string_append_printf(work, "\n%s", script->file ? sql_of(arena, script->file) : "UPDATE");
    EACH (Pair, variable, workload->variables)
        g_string_append_printf(work, "\n%s(", variable->value);
    if (workload->statement)
        g_string_append_printf(work, "\n%s", sql_of(arena, workload->statement));
    if (workload->session)
        g_string_append_printf(work, "\n%s", sql_of(arena, workload->session));
    if (workload->test)
        g_string_append(work, "\nUPDATE");
    return sql_has_any(arena, work->str, ways);
}

/* The line has the words that lead to the object, its definition in base64, and its name. */
static bool check_object(const Workload *workload, const char *line, GError **error)
{
    g_autoptr(Arena) arena = arena_new();
    g_auto(GStrv) fields = g_strsplit(line, " ", 3);
    gsize size = 0;

    if (g_strv_length(fields) != 3 || strlen(fields[1]) < 2 || !may_run(arena, workload, fields[0]))
        return true;
    g_base64_decode_inplace(fields[1], &size);
    fields[1][size] = '\0';
    Code code = {.file = workload->setup, .object = arena_take(arena, text_printable(fields[2])), .sql = fields[1]};

    /* A routine with an EXECUTE may run the strings that the work passes to it. */
    return check_code(arena, workload, &code, error) &&
           (!sql_has_any(arena, code.sql, "execute") || check_work(arena, workload, true, error));
}

bool work_settings_check_objects(const Workload *workload, const char *written, GError **error)
{
    g_auto(GStrv) lines = g_strsplit(is_at_stake(workload) ? written : "", "\n", -1);

    for (char **line = lines; *line; line++) {
        if (strcmp(*line, "objects countless") == 0)
            return error_at(error, workload->setup->origin,
                            "the set-up has too many routines to check which settings they change\nhint: DROP those "
                            "that the work does not use.");
        if (g_str_has_prefix(*line, "object ") && !check_object(workload, *line + strlen("object "), error))
            return false;
    }
    return true;
}
