#include "harness/report/section/sql_paths.h"

#include <string.h>

#include "harness/base/text.h"
#include "harness/load/sql_effects.h"

/* In each pattern, the first group is what is looked for. A string elsewhere in SQL is data, whatever it looks like. */
#define COPY_TARGET "\\bCOPY\\b[^;\\\\]*?\\b(?:FROM|TO)\\s*"
#define SQL_PATH                                                                                                       \
    "(?:" COPY_TARGET "|\\b(?:LOAD|LOCATION|filename|AS)\\s+"                                                          \
    "|\\b(?:pg_read_\\w*file|pg_stat_file|pg_ls_dir|lo_import)\\s*\\(\\s*|\\blo_export\\s*\\([^;']*)"                  \
    "(?:E?'+|\\$\\w*\\$)(~?/[^'$\\n]+)"
#define SHELL_TEXT                                                                                                     \
    "(?|\\bPROGRAM\\s+E?'((?:[^']|'')*)|\\\\copy\\b.*\\b(?:from|to)(\\h+[~/].*)"                                       \
    "|(?:^|[\\s;])\\\\(?:ir?|include\\w*|cd|lo_\\w+|o|out|g|!|set|shell|setshell)(\\h.*))"
#define SHELL_PATH                                                                                                     \
    "(?|(?<![^\\s=<>'])'(~?/[^'\\n]+)'|\"(~?/[^\"\\n]+)\"|(?:^-\\w|^|[\\s=<>`])(~?/[\\w.][^\\s'\"`;|&<>)]*))"

static GPtrArray *find_all(Arena *arena, const char *text, const char *pattern)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW | G_REGEX_CASELESS, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    GPtrArray *found = arena_list(arena);

    for (g_regex_match(regex, text, 0, &match); g_match_info_matches(match); g_match_info_next(match, NULL))
        g_ptr_array_add(found, arena_take(arena, g_match_info_fetch(match, 1)));
    return found;
}

static void add_paths(Arena *arena, GPtrArray *paths, const char *text, const char *pattern)
{
    EACH (char, path, find_all(arena, text, pattern)) {
        if (!g_regex_match_simple("^/(dev(?!/shm)|proc|sys|s?bin|usr/(s?bin|lib|share))/", path, G_REGEX_RAW, 0))
            list_add_once(paths, arena_take(arena, text_printable(path)));
    }
}

static void add_sql(Arena *arena, GPtrArray *paths, const char *sql)
{
    add_paths(arena, paths, sql, SQL_PATH);
    EACH (char, text, find_all(arena, sql, SHELL_TEXT))
        add_paths(arena, paths, text, SHELL_PATH);
}

static void add_file(Arena *arena, GPtrArray *paths, const Workload *workload, const InputFile *file)
{
    if (!file)
        return;
    g_autoptr(GString) sql = g_string_new(sql_without_comments(arena, or_empty(input_text(arena, file))));

    EACH (Pair, variable, workload->variables)
        g_string_replace(sql, arena_printf(arena, ":'%s'", variable->name),
                         arena_printf(arena, "'%s'", variable->value), 0);
    add_sql(arena, paths, sql->str);
}

GPtrArray *sql_paths_find(Arena *arena, const Matrix *matrix)
{
    GPtrArray *paths = arena_list(arena);
    const Workload *last = NULL;

    EACH (Workload, workload, matrix->workloads) {
        if (!last || last->setup != workload->setup || last->variables != workload->variables)
            add_file(arena, paths, workload, workload->setup);
        last = workload;
        add_file(arena, paths, workload, workload->session);
        add_file(arena, paths, workload, workload->reset);
        add_file(arena, paths, workload, workload->statement);
        add_file(arena, paths, workload, workload->background.script);
        EACH (Script, script, workload->scripts)
            add_file(arena, paths, workload, script->file);
        EACH (char, argument, workload->command) {
            bool is_sql = g_regex_match_simple("^(--command=|-c)?\\s*(SELECT|INSERT|UPDATE|DELETE|WITH)\\s", argument,
                                               G_REGEX_RAW | G_REGEX_CASELESS, 0);

            add_sql(arena, paths, argument);
            if (*argument == '/')
                add_paths(arena, paths, argument, "^(.+)");
            else if (!is_sql)
                add_paths(arena, paths, argument, SHELL_PATH);
        }
    }
    return paths;
}
