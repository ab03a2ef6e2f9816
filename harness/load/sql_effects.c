#include "harness/load/sql_effects.h"

#include <string.h>

#define FLAGS (G_REGEX_RAW | G_REGEX_MULTILINE | G_REGEX_CASELESS)

/* A backslash at the end of a line continues a command. */
#define REST_OF_COMMAND "(?:\\\\\\r?\\n|.)*"

typedef struct {
    int start, end;
    const char *groups[2];
} Match;

/* Each Match. A group that took no part is empty. */
static GPtrArray *find_all(Arena *arena, const char *text, const char *pattern)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, FLAGS, 0, NULL);
    g_autoptr(GMatchInfo) info = NULL;
    GPtrArray *matches = arena_list(arena);

    for (g_regex_match(regex, text, 0, &info); g_match_info_matches(info); g_match_info_next(info, NULL)) {
        Match *match = ARENA_NEW(arena, Match, 1);

        g_match_info_fetch_pos(info, 0, &match->start, &match->end);
        for (int i = 0; i < (int)G_N_ELEMENTS(match->groups); i++) {
            const char *group = arena_take(arena, g_match_info_fetch(info, i + 1));

            match->groups[i] = group ? group : "";
        }
        g_ptr_array_add(matches, match);
    }
    return matches;
}

static bool has(const char *text, const char *pattern)
{
    return g_regex_match_simple(pattern, text, FLAGS, 0);
}

static const char *escaped(Arena *arena, const char *text)
{
    return arena_take(arena, g_regex_escape_string(text, -1));
}

static int line_at(const char *text, int offset)
{
    int line = 1;

    for (int i = 0; i < offset; i++)
        line += text[i] == '\n';
    return line;
}

/* The lines keep their numbers. */
static void blank(char *start, const char *end)
{
    for (; start < end; start++)
        *start = *start == '\n' ? '\n' : ' ';
}

const char *sql_without_comments(Arena *arena, const char *sql)
{
    char *copy = arena_copy(arena, sql);

    for (char *at = copy, *end; *at; at = end) {
        end = (char *)sql_token_end(at);
        if (g_str_has_prefix(at, "--") || g_str_has_prefix(at, "/*"))
            blank(at, end);
    }
    return copy;
}

/* Some settings have a syntax of their own, or are only the default for something that has. */
static const char *other_syntax(const char *setting)
{
    static const char *const rows[][2] = {
        {"timezone", "\\bSET\\s+(?:\\w+\\s+)?TIME\\s+ZONE\\b"},
        {"search_path", "(?:^|;)\\h*SET\\s+(?:\\w+\\s+)?SCHEMA\\s+'"},
        {"default_transaction_isolation", "\\bISOLATION\\s+LEVEL\\b|\\btransaction_isolation'?\\s*(?:=|,|TO\\b)"},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        if (strcmp(setting, rows[i][0]) == 0)
            return rows[i][1];
    }
    return "(*FAIL)";
}

GPtrArray *sql_find_sets(Arena *arena, const char *sql, const char *setting)
{
    const char *name = escaped(arena, setting);
    /* The first group is the word that makes a change short-lived, and the second the value. */
    const char *sets =
        arena_printf(arena,
                     "(?|\\bSET\\s+(?:SESSION\\s+|(LOCAL)\\s+)?\"?%s\"?\\s*(?:=|TO\\b)\\s*+(?!DEFAULT\\b)"
                     "|\\b(set_config)\\s*\\(\\s*'+%s'+(?:::\\w+)?\\s*,|%s)\\s*'*(\\w*)",
                     name, name, other_syntax(setting));
    const char *resets = arena_printf(
        arena, "\\b(RESET|DISCARD)\\s+ALL\\b|\\bRESET\\s+\"?%s\\b|\\b%s\"?\\s*(=|TO)\\s*DEFAULT\\b", name, name);
    GPtrArray *found = arena_list(arena);

    EACH (Match, match, find_all(arena, sql, sets)) {
        SqlSet *set = ARENA_NEW(arena, SqlSet, 1);

        *set = (SqlSet){.line = line_at(sql, match->start),
                        .value = arena_take(arena, g_ascii_strdown(match->groups[1], -1)),
                        .lasts = !*match->groups[0] && !has(sql + match->end, resets)};
        g_ptr_array_add(found, set);
    }
    return found;
}

GPtrArray *sql_custom_settings(Arena *arena, const char *sql)
{
    GPtrArray *names = arena_list(arena);

    EACH (Match, match,
          find_all(arena, sql, "\\b(?:SET\\s+(?:SESSION\\s+)?\"?|set_config\\s*\\(\\s*'+)(\\w+(?:\\.\\w+)+)"))
        list_add_once(names, arena_take(arena, g_ascii_strdown(match->groups[0], -1)));
    return names;
}

const char *sql_called_routines(Arena *arena, const char *setup, const char *work)
{
    GPtrArray *unseen = find_all(
        arena, setup, "\\b(?:CREATE|REPLACE|ALTER)\\s+(?:FUNCTION|PROCEDURE|ROUTINE)\\s+(?:[\\w\"]+\\.)?\"?(\\w+)");
    g_autoptr(GString) callers = g_string_new(work);
    char *kept = arena_copy(arena, setup);

    blank(kept, kept + strlen(kept));
    for (int i = 0; i < list_length(unseen); i++) {
        const Match *routine = list_at(unseen, i);
        const char *start = setup + routine->start, *end = start;

        while (*end && *end != ';')
            end = sql_token_end(end);
        g_autofree char *text = g_strndup(start, (gsize)(end - start));

        if (!has(callers->str, arena_printf(arena, "\\b%s\"?\\s*\\(", routine->groups[0])) &&
            !has(text, "\\bRETURNS\\s+trigger\\b"))
            continue;
        memcpy(kept + routine->start, start, (size_t)(end - start));
        g_string_append_printf(callers, "\n%s", text);
        /* It may call one that was passed over. */
        g_ptr_array_remove_index(unseen, (guint)i);
        i = -1;
    }
    return kept;
}

static bool starts(Arena *arena, const SqlStatement *statement, const char *pattern)
{
    return has(sql_without_comments(arena, statement->text), arena_printf(arena, "\\A(?:%s)", pattern));
}

bool sql_ends_transaction(Arena *arena, const SqlStatement *statement)
{
    return starts(arena, statement,
                  "(COMMIT|END|ROLLBACK|ABORT)\\b(?![\\w\\s]*\\b(TO|PREPARED)\\b)|PREPARE\\s+TRANSACTION\\b");
}

const SqlStatement *sql_left_open(Arena *arena, const GPtrArray *statements)
{
    const SqlStatement *first = NULL;

    EACH (SqlStatement, statement, statements) {
        if (sql_ends_transaction(arena, statement))
            first = starts(arena, statement, "[\\w\\s]*\\bAND\\s+CHAIN\\b") ? statement : NULL;
        else if (!first && starts(arena, statement, "(BEGIN|START)\\b"))
            first = statement;
    }
    return first;
}

const SqlStatement *sql_left_prepared(Arena *arena, const GPtrArray *statements)
{
    GPtrArray *prepared = arena_list(arena);

    EACH (SqlStatement, statement, statements) {
        if (starts(arena, statement, "PREPARE\\s+TRANSACTION\\b"))
            g_ptr_array_add(prepared, statement);
        else if (prepared->len && starts(arena, statement, "(COMMIT|ROLLBACK)\\s+PREPARED\\b"))
            g_ptr_array_remove_index(prepared, 0);
    }
    return prepared->len ? list_at(prepared, 0) : NULL;
}

GPtrArray *script_statements(Arena *arena, const char *script)
{
    char *sql = arena_copy(arena, script);

    if (has(script, "^\\h*\\\\if\\b"))
        return arena_list(arena);
    /* A backslash command ends the statement before it. */
    EACH (Match, match, find_all(arena, script, "\\\\;|\\\\[ga]set\\b.*|^\\h*\\\\" REST_OF_COMMAND)) {
        blank(sql + match->start, sql + match->end);
        sql[match->start] = ';';
    }
    GPtrArray *statements = sql_split(arena, "", sql, NULL, NULL);

    return statements ? statements : arena_list(arena);
}

/* Each is a whole command, or the end of a query from the column's name on. A variable's name is case-sensitive. */
static GPtrArray *find_assignments(Arena *arena, const char *script, const char *variable)
{
    const char *name = escaped(arena, variable);

    return find_all(arena, sql_without_comments(arena, script),
                    arena_printf(arena,
                                 "\\\\(?:set|setshell|unset|getenv)\\h+(?-i:%s)\\b" REST_OF_COMMAND
                                 "|\\bAS\\s+\"?%s\\b[^;\\\\]*\\\\[ga]set\\h*\\r?$",
                                 name, name));
}

int script_assigns(Arena *arena, const char *script, const char *variable)
{
    const GPtrArray *all = find_assignments(arena, script, variable);

    return all->len ? line_at(script, ((Match *)list_at(all, 0))->start) : 0;
}

int script_overwrites(Arena *arena, const char *script, const char *variable, bool varied)
{
    const char *use = arena_printf(arena, "(?<!:):(?-i:%s)\\b", escaped(arena, variable));

    script = sql_without_comments(arena, script);
    EACH (Match, match, find_assignments(arena, script, variable)) {
        const char *before = arena_take(arena, g_strndup(script, (gsize)match->start));
        int start = match->start;

        while (script[match->start] != '\\' && start > 0 && script[start - 1] != ';')
            start--;
        const char *whole = arena_take(arena, g_strndup(script + start, (gsize)(match->end - start)));
        bool conditional = find_all(arena, before, "\\\\if\\b")->len > find_all(arena, before, "\\\\endif\\b")->len;

        if (!conditional && !has(whole, use) && (varied || !has(before, use)))
            return line_at(script, match->start);
    }
    return 0;
}
