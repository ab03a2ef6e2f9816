#include "harness/load/setup.h"

#include <string.h>

#include "harness/base/pattern.h"
#include "harness/base/text.h"
#include "harness/load/psql.h"
#include "harness/load/replica.h"
#include "harness/load/sql_effects.h"
#include "harness/load/sql_token.h"

/* The file of that name. */
extern const char after_setup_sql[];

const char *input_place(Arena *arena, const InputFile *file, int line)
{
    if (!line)
        return file->path ? file->path : file->origin;
    file = input_source(file, &line);
    return file->path ? arena_printf(arena, "%s:%d", file->path, line)
                      : arena_printf(arena, "%s, line %d", file->origin, line);
}

const char *setup_to_run(Arena *arena, const char *setup)
{
    g_autoptr(GString) script = g_string_new(NULL);
    PsqlReader reader = {.at = setup, .line = 1};

    for (PsqlItem item; psql_next(arena, &reader, &item);) {
        if (item.command || !TOKEN_IS(token_first(item.start), "LOAD"))
            continue;
        Token library = token_after(token_first(item.start));

        g_string_append_len(script, setup, item.start - setup);
        g_string_append_printf(
            script,
            "SELECT set_config(name, concat_ws(',', nullif(setting, ''), library), false) FROM pg_settings, "
            "text(%.*s) AS library WHERE name = 'session_preload_libraries' AND library <> ALL "
            "(string_to_array(translate(setting, ' \"', ''), ',')); ",
            (int)(library.end - library.start), library.start);
        setup = item.start;
    }
    return arena_printf(arena, "%s%s", script->str, setup);
}

/* A variable that is no longer set leaves its own name in the copy. */
const char *setup_closing_script(Arena *arena, const Workload *workload, const GPtrArray *variables)
{
    const GPtrArray *custom = sql_custom_settings(arena, or_empty(input_text(arena, workload->setup)));
    g_autoptr(GString) script = g_string_new("\\set AUTOCOMMIT on\n\\set ON_ERROR_STOP on\n\\set pgjoust_changed\n");

    g_string_append_printf(script, "\\encoding UTF8\n\\set pgjoust_custom '%s'\n",
                           arena_take(arena, text_join(custom, " ")));
    EACH (Pair, variable, variables)
        g_string_append_printf(script,
                               "\\set pgjoust_copy :%s\nSELECT :'pgjoust_copy' <> %s AS pgjoust_differs \\gset\n"
                               "\\if :pgjoust_differs\n\\set pgjoust_changed 'variable %s'\n\\endif\n",
                               variable->name, sql_literal(arena, variable->value), variable->name);
    return arena_printf(arena, "%s%s", script->str, after_setup_sql);
}

static bool is_same_value(const char *a, const char *b)
{
    return g_ascii_strcasecmp(a, b) == 0 || constant_equal(a, b);
}

static bool check_setting(Arena *arena, const Matrix *matrix, const Workload *workload, const char *name,
                          const char *value, GError **error)
{
    const char *text = sql_without_comments(arena, or_empty(input_text(arena, workload->setup)));
    const GPtrArray *sets = sql_find_sets(arena, text, name, false);
    int line = sets->len ? ((SqlSet *)list_last(sets))->line : 0;
    const char *place = input_place(arena, workload->setup, line);
    const char *given = variant_setting(matrix, workload, list_at(matrix->variants, 0), name);
    bool varied = list_contains(workload->varied_settings, name);

    if (!varied && (!given || is_same_value(given, value)))
        return replica_check_setting(workload, place, name, value, error);
    return error_at(error, place,
                    "the set-up leaves %s at %s, and workload \"%s\" %s\ndetail: The work's sessions start with the "
                    "settings that the set-up ends with.\nhint: If it is only for making the data, end the set-up "
                    "with RESET %s.",
                    name, value, workload->family,
                    varied ? "is to compare values of it" : arena_printf(arena, "is to run with %s", given), name);
}

static bool check_line(const Matrix *matrix, const Workload *workload, const char *kind, const char *rest,
                       GError **error)
{
    g_autoptr(Arena) arena = arena_new();
    const InputFile *setup = workload->setup;
    const char *equals = strchr(rest, '=');

    if (strcmp(kind, "transaction") == 0)
        return error_at(error, input_place(arena, setup, 0),
                        "the set-up leaves a transaction open, so its work would be lost\nhint: End it with COMMIT.");
    if (strcmp(kind, "role") == 0)
        return error_at(error, input_place(arena, setup, 0),
                        "the set-up ends as another role, and the work runs as \"postgres\"\nhint: End it with RESET "
                        "SESSION AUTHORIZATION. To time the work as that role, put SET ROLE in the work.");
    if (strcmp(kind, "database") == 0)
        return error_at(error, input_place(arena, setup, 0),
                        "the set-up ends in database \"%s\", and the work runs in \"postgres\"\nhint: Make the data in "
                        "\"postgres\". If the work connects to the other database itself, end the set-up with \\c "
                        "postgres.",
                        rest);
    if (strcmp(kind, "temporary") == 0)
        return error_at(error, input_place(arena, setup, 0),
                        "the set-up leaves temporary %s, which the work would not see\ndetail: The work runs in other "
                        "sessions.\nhint: Take TEMPORARY out, or create it in the work or its reset. If it is only for "
                        "making the data, DROP it.",
                        rest);
    if (strcmp(kind, "variable") == 0)
        return error_at(error,
                        input_place(arena, setup, script_assigns(arena, or_empty(input_text(arena, setup)), rest)),
                        "the set-up replaces the value that variable \"%s\" was given\nhint: Take its \\set or \\gset "
                        "out, or make it a default: \\if :{?%s} \\else \\set %s ... \\endif",
                        rest, rest, rest);
    if (strcmp(kind, "setting") != 0 || !equals)
        return true;
    return check_setting(arena, matrix, workload, arena_take(arena, g_strndup(rest, (gsize)(equals - rest))),
                         equals + 1, error);
}

bool setup_check(const Matrix *matrix, const Workload *workload, const char *written, GError **error)
{
    g_autofree char *safe = text_printable(written);
    g_auto(GStrv) lines = g_strsplit(safe, "\n", -1);

    for (char **line = lines; *line; line++) {
        g_auto(GStrv) halves = g_strsplit(*line, " ", 2);

        if (g_strv_length(halves) == 2 && !check_line(matrix, workload, halves[0], halves[1], error))
            return false;
    }
    return true;
}

/* Whether the statement at the start of the text makes a trigger, or turns one on or off. */
static bool sets_trigger(const char *sql)
{
    Token token = token_first(sql);

    if (TOKEN_IS(token, "ALTER"))
        token = TOKEN_FIND(token, "ENABLE", "DISABLE", "(", ";", "\\");
    while (TOKEN_IS(token, "CREATE", "OR", "REPLACE", "CONSTRAINT", "EVENT", "ENABLE", "DISABLE", "REPLICA", "ALWAYS"))
        token = token_after(token);
    return TOKEN_IS(token, "TRIGGER");
}

/* A trigger that comes after all other statements has not fired. */
static const char *without_last_triggers(Arena *arena, const char *setup)
{
    PsqlReader reader = {.at = setup, .line = 1};
    const char *end = setup;

    for (PsqlItem item; psql_next(arena, &reader, &item);) {
        if (!sets_trigger(item.start))
            end = item.end;
    }
    return arena_take(arena, g_strndup(setup, (size_t)(end - setup)));
}

/* Whether the set-up reads a setting by its name. A routine or a view that it names only once reads it later. */
static bool setup_reads(const char *setup, const char *name)
{
    static const char definition[] =
        "\\bCREATE\\s+(?:OR\\s+REPLACE\\s+)?(?:FUNCTION|PROCEDURE|VIEW)\\s+(?:[\\w\"]+\\.)?\"?(\\w+)"
        "(?:[^;$']++|'[^']*+'|(\\$\\w*\\$).*?\\2|\\$)*+";
    g_autoptr(Arena) arena = arena_new();
    const char *quoted = arena_printf(arena, "'%s'", name);

    if (!strstr(setup, quoted))
        return false;
    setup = without_last_triggers(arena, setup);
    const char *rest = setup;
    g_autoptr(GRegex) regex = g_regex_new(definition, G_REGEX_RAW | G_REGEX_CASELESS | G_REGEX_DOTALL, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;

    for (g_regex_match(regex, setup, 0, &match); g_match_info_matches(match); g_match_info_next(match, NULL)) {
        int start = 0, end = 0;

        g_match_info_fetch_pos(match, 0, &start, &end);
        if (g_strstr_len(rest, setup + start - rest, quoted))
            return true;
        rest = setup + end;
        if (!g_strstr_len(setup + start, end - start, quoted))
            continue;
        g_autofree char *others = g_strdup_printf("%.*s %s", start, setup, rest), *own = g_match_info_fetch(match, 1);

        if (sql_has_any(arena, others, own))
            return true;
    }
    return strstr(rest, quoted);
}

bool setting_shapes_data(const char *name, const char *setup)
{
    static const char always[] = "^(?:wal_level|track_commit_timestamp|shared_preload_libraries|search_path)$|"
                                 "^default_(?!transaction)|^vacuum_.*freeze|toast|fill_?factor";
    /* These decide how a set-up's indexes are built, and how its literals are read. Words count, for a patch's own. */
    static const char own_work[] = WORD("gin|gist|brin|btree|heap|maintenance|timezone|datestyle|intervalstyle");
    /* Nothing is known of an extension's settings, except for these. */
    static const char of_extension[] = "^(?!auto_explain|pg_stat_statements|pg_trgm|pg_prewarm|plpgsql).*\\.";

    if (pattern_matches(always, name))
        return true;
    return setup &&
           (pattern_matches(own_work, name) || setup_reads(setup, name) ||
            (pattern_matches(of_extension, name) &&
             g_regex_match_simple("\\bCREATE\\s+EXTENSION\\b|\\bLOAD\\s+'", setup, G_REGEX_RAW | G_REGEX_CASELESS, 0)));
}
