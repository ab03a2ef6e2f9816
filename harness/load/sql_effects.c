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

static bool is_word(const char *token, const char *end, const char *word)
{
    return (size_t)(end - token) == strlen(word) && g_ascii_strncasecmp(token, word, strlen(word)) == 0;
}

/* The length of the quote that opens a string or a quoted name; 0 for any other token. */
static size_t opening_quote(const char *token, const char *end)
{
    if (*token == '$' && end - token > 1)
        return strcspn(token + 1, "$") + 2;
    if (*token == '\'' || *token == '"')
        return 1;
    return g_ascii_toupper(*token) == 'E' && token[1] == '\'' ? 2 : 0;
}

/* Whether the word at this offset is run as a command or a call. It is not in data, nor the SET of an UPDATE. */
static bool is_run(Arena *arena, const char *sql, size_t offset, bool runs_strings)
{
    const char *token = sql, *end = sql_token_end(sql);
    bool updates = false, in_do = false, after_as = false;

    for (; end <= sql + offset; token = end, end = sql_token_end(token)) {
        if (sql_is_blank(token))
            continue;
        if (strchr(";\\", *token) || is_word(token, end, "SET") || is_word(token, end, "LOOP") ||
            is_word(token, end, "INSERT"))
            updates = in_do = false;
        updates |= is_word(token, end, "UPDATE");
        in_do = !is_word(token, end, "NOTHING") && (in_do || is_word(token, end, "DO"));
        after_as = is_word(token, end, "AS");
    }
    const char *inside = token + opening_quote(token, end);

    if (inside == token)
        return !sql_is_blank(token) && !(updates && is_word(token, end, "SET"));
    bool is_body = *token != '"' && (in_do || after_as);

    if (inside > sql + offset || (!is_body && !runs_strings))
        return false;
    const char *text = arena_take(arena, g_strndup(inside, (gsize)(end - inside)));

    return is_run(arena, text, (size_t)(sql + offset - inside), runs_strings || has(text, "\\bEXECUTE\\b"));
}

static SqlSet *add_set(Arena *arena, GPtrArray *sets, const char *sql, const Match *match)
{
    SqlSet *set = ARENA_NEW(arena, SqlSet, 1);

    *set =
        (SqlSet){.line = line_at(sql, match->start), .value = arena_take(arena, g_ascii_strdown(match->groups[1], -1))};
    g_ptr_array_add(sets, set);
    return set;
}

GPtrArray *sql_find_sets(Arena *arena, const char *sql, const char *setting, bool runs_strings)
{
    /* The group is the part of the name that is written out before the rest is added to it. */
    static const char computed[] =
        "(?|\\bset_config\"?\\s*\\(\\s*+(?!(?:E?'+|\\$\\w*\\$)[\\w.]+(?:'+|\\$\\w*\\$)(?:::\\w+)?\\s*,)"
        "(?:'+([\\w.]*)'+(?:::\\w+)?\\s*\\|\\|)?"
        "|(?:\\bSET\\s+(?:LOCAL|SESSION)|(?<=')SET)\\s+([\\w.]*)(?:%|:\"?\\w|'+\\s*\\|\\|))";
    const char *name = escaped(arena, setting);
    /* The first group is the word that makes a change short-lived, and the second the value. */
    const char *sets =
        arena_printf(arena,
                     "(?|\\bSET\\s+(?:SESSION\\s+|(LOCAL)\\s+)?\"?%s\"?\\s*(?:=|TO\\b)\\s*+(?!DEFAULT\\b)"
                     "|\\b(set_config)\"?\\s*\\(\\s*(?:E?'+|\\$\\w*\\$)%s(?:'+|\\$\\w*\\$)(?:::\\w+)?\\s*,"
                     "|\\bUPDATE\\s+(?:pg_catalog\\.)?pg_settings\\s+SET\\s+setting\\s*=(?=[^;]*'%s')|%s)\\s*'*(\\w*)",
                     name, name, name, other_syntax(setting));
    const char *resets = arena_printf(
        arena, "\\b(RESET|DISCARD)\\s+ALL\\b|\\bRESET\\s+\"?%s\\b|\\b%s\"?\\s*(=|TO)\\s*DEFAULT\\b", name, name);
    GPtrArray *found = arena_list(arena);

    runs_strings |= has(sql, "\\\\gexec\\b|\\bquery_to_xml");
    EACH (Match, match, find_all(arena, sql, sets)) {
        /* A pattern may start with the end of the statement before. */
        size_t start = (size_t)match->start + strspn(sql + match->start, "; \t");

        if (is_run(arena, sql, start, runs_strings))
            add_set(arena, found, sql, match)->lasts = !*match->groups[0] && !has(sql + match->end, resets);
    }
    EACH (Match, match, find_all(arena, sql, computed)) {
        if (g_ascii_strncasecmp(setting, match->groups[0], strlen(match->groups[0])) == 0 &&
            is_run(arena, sql, (size_t)match->start, runs_strings))
            add_set(arena, found, sql, match)->is_computed = true;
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

bool sql_has_any(Arena *arena, const char *sql, const char *words)
{
    g_auto(GStrv) all = g_strsplit(words, ",", -1);

    for (char **word = all; *word; word++) {
        const char *name = escaped(arena, arena_take(arena, g_strndup(*word, strcspn(*word, "("))));

        if (strcmp(*word, "*") == 0 ||
            has(sql, arena_printf(arena, "\\b%s%s", name, strchr(*word, '(') ? "\"?\\s*\\(" : "\\b")))
            return true;
    }
    return false;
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
