#include "harness/load/sql_text.h"

#include <string.h>

static bool is_word_character(char c)
{
    return g_ascii_isalnum(c) || c == '_' || (guchar)c >= 0x80;
}

static const char *word_end(const char *at)
{
    while (is_word_character(*at))
        at++;
    return at;
}

/* A doubled quote stands for one. */
static const char *quoted_end(const char *at, bool escapes)
{
    char quote = *at++;

    for (; *at && (*at != quote || at[1] == quote); at++)
        at += *at == quote || (escapes && *at == '\\' && at[1]);
    return at + (*at != '\0');
}

static const char *comment_end(const char *at)
{
    for (int depth = 0; *at; at++) {
        int step = g_str_has_prefix(at, "/*") ? 1 : g_str_has_prefix(at, "*/") ? -1 : 0;

        at += step != 0;
        if (step && (depth += step) == 0)
            return at + 1;
    }
    return at;
}

static const char *dollar_end(const char *at)
{
    const char *tag_end = g_ascii_isdigit(at[1]) ? at : word_end(at + 1);

    if (tag_end == at || *tag_end != '$')
        return at + 1;
    g_autofree char *tag = g_strndup(at, (gsize)(tag_end + 1 - at));
    const char *close = strstr(tag_end + 1, tag);

    return close ? close + strlen(tag) : at + strlen(at);
}

static const char *colon_end(const char *at)
{
    const char *quoted = at[1] == '\'' || at[1] == '"' ? word_end(at + 2) : at;

    if (at[1] == ':')
        return at + 2;
    return quoted > at + 2 && *quoted == at[1] ? quoted + 1 : word_end(at + 1);
}

const char *sql_token_end(const char *text)
{
    if (*text == '\'' || *text == '"')
        return quoted_end(text, false);
    if (g_ascii_toupper(*text) == 'E' && text[1] == '\'')
        return quoted_end(text + 1, true);
    if (text[0] == '-' && text[1] == '-')
        return text + strcspn(text, "\n");
    if (text[0] == '/' && text[1] == '*')
        return comment_end(text);
    if (*text == '$' || *text == ':')
        return *text == '$' ? dollar_end(text) : colon_end(text);
    const char *end = text + 1;

    while (is_word_character(*text) && (is_word_character(*end) || *end == '$'))
        end++;
    return end;
}

bool sql_is_blank(const char *token)
{
    return g_ascii_isspace(*token) || (token[0] == '-' && token[1] == '-') || (token[0] == '/' && token[1] == '*');
}

bool sql_is_hint(const char *token)
{
    return g_str_has_prefix(token, "/*+");
}

/* The name in a variable's token, for the caller to free; or NULL. */
static char *variable_name(const char *token, const char *end)
{
    bool quoted = end - token > 3 && (token[1] == '\'' || token[1] == '"');

    return *token == ':' && end - token > 1 && token[1] != ':'
               ? g_strndup(token + 1 + quoted, (gsize)(end - token - 1 - 2 * quoted))
               : NULL;
}

bool sql_uses(const char *sql, const char *name, bool bare)
{
    for (const char *end; *sql; sql = end) {
        g_autofree char *found = variable_name(sql, end = sql_token_end(sql));

        if (g_strcmp0(found, name) == 0 && (!bare || is_word_character(sql[1])))
            return true;
    }
    return false;
}

bool sql_check_bare(const char *origin, const Pair *variable, GError **error)
{
    return g_regex_match_simple("^([-+]?[0-9.]+[eE][-+][0-9]+|[-+]?[\\w.]+)$", variable->value, G_REGEX_DOLLAR_ENDONLY,
                                0) ||
           error_at(error, origin,
                    "\"%s\" cannot stand for :%s, since it is not one number or word\nhint: Write :'%s' for a string, "
                    "or :\"%s\" for a name.",
                    variable->value, variable->name, variable->name, variable->name);
}

static void append_quoted(GString *out, char quote, const char *text)
{
    g_string_append(out, quote == '\'' && strchr(text, '\\') ? " E" : "");
    g_string_append_c(out, quote);
    for (; *text; text++) {
        if (*text == quote || (*text == '\\' && quote == '\''))
            g_string_append_c(out, *text);
        g_string_append_c(out, *text);
    }
    g_string_append_c(out, quote);
}

const char *sql_literal(Arena *arena, const char *text)
{
    GString *literal = g_string_new(NULL);

    append_quoted(literal, '\'', text);
    return arena_take(arena, g_string_free(literal, FALSE));
}

const char *sql_substitute(Arena *arena, const char *sql, const GPtrArray *variables)
{
    GString *text = g_string_new(NULL);

    for (const char *end; *sql; sql = end) {
        g_autofree char *name = variable_name(sql, end = sql_token_end(sql));
        const char *value = name ? pairs_get(variables, name) : NULL;

        if (!value)
            g_string_append_len(text, sql, end - sql);
        else if (is_word_character(sql[1]))
            g_string_append(text, value);
        else
            append_quoted(text, sql[1], value);
    }
    return arena_take(arena, g_string_free(text, FALSE));
}

typedef struct {
    Arena *arena;
    const char *origin;
    const GPtrArray *variables;
    GPtrArray *statements;
    int line;

    /* Of the statement that is being read. */
    SqlStatement *statement; /* NULL before its first token */
    GString *text;
    int parentheses, blocks;
} Splitter;

/* As in psql, a name that is no variable stays as it is: it may be the end of an array's slice. */
static bool append_token(Splitter *splitter, const char *token, const char *end, GError **error)
{
    g_autofree char *name = variable_name(token, end);
    const Pair *variable = name ? named_find(splitter->variables, name) : NULL;

    if (!variable)
        g_string_append_len(splitter->text, token, end - token);
    else if (!is_word_character(token[1]))
        append_quoted(splitter->text, token[1], variable->value);
    else if (sql_check_bare(splitter->origin, variable, error))
        g_string_append_printf(splitter->text, "%s%s", *variable->value == '-' ? " " : "", variable->value);
    else
        return false;
    return true;
}

static bool token_is(const char *token, const char *end, const char *word)
{
    return (size_t)(end - token) == strlen(word) && g_ascii_strncasecmp(token, word, strlen(word)) == 0;
}

/* A semicolon ends nothing within parentheses, or in the body of a function that says BEGIN ATOMIC. */
static void follow_structure(Splitter *splitter, const char *token, const char *end)
{
    splitter->parentheses += (*token == '(') - (*token == ')');
    if (splitter->parentheses > 0)
        return;
    if (splitter->blocks > 0)
        splitter->blocks += token_is(token, end, "CASE") - token_is(token, end, "END");
    else if (token_is(token, end, "ATOMIC") && strcmp(splitter->statement->keyword, "CREATE") == 0)
        splitter->blocks = 1;
}

const char *sql_statement_end(const char *sql)
{
    SqlStatement statement = {.keyword = token_is(sql, sql_token_end(sql), "CREATE") ? "CREATE" : ""};
    Splitter splitter = {.statement = &statement};

    for (const char *end; *sql && *sql != '\\' && (*sql != ';' || splitter.parentheses > 0 || splitter.blocks > 0);
         sql = end) {
        end = sql_token_end(sql);
        follow_structure(&splitter, sql, end);
    }
    return sql;
}

static void end_statement(Splitter *splitter)
{
    if (splitter->statement) {
        splitter->statement->text = g_strchomp(arena_copy(splitter->arena, splitter->text->str));
        g_ptr_array_add(splitter->statements, splitter->statement);
    }
    splitter->statement = NULL;
    splitter->parentheses = 0;
    g_string_truncate(splitter->text, 0);
}

static bool take_token(Splitter *splitter, const char *token, const char *end, GError **error)
{
    if (*token == '\\')
        return error_at(error, splitter->origin, "line %d has a backslash command, and this must be plain SQL",
                        splitter->line);
    if (*token == ';' && splitter->parentheses <= 0 && splitter->blocks == 0) {
        end_statement(splitter);
        return true;
    }
    if (!splitter->statement && sql_is_blank(token))
        return !sql_is_hint(token) || append_token(splitter, token, end, error);
    if (!splitter->statement) {
        splitter->statement = ARENA_NEW(splitter->arena, SqlStatement, 1);
        splitter->statement->line = splitter->line;
        splitter->statement->keyword = arena_take(splitter->arena, g_ascii_strup(token, end - token));
    }
    follow_structure(splitter, token, end);
    return append_token(splitter, token, end, error);
}

GPtrArray *sql_split(Arena *arena, const char *origin, const char *sql, const GPtrArray *variables, GError **error)
{
    g_autoptr(GString) text = g_string_new(NULL);
    Splitter splitter = {arena, origin, variables, arena_list(arena), 1, .text = text};

    while (*sql) {
        const char *end = sql_token_end(sql);

        if (!take_token(&splitter, sql, end, error))
            return NULL;
        for (; sql < end; sql++)
            splitter.line += *sql == '\n';
    }
    end_statement(&splitter);
    return splitter.statements;
}

const char *sql_error_hint(const char *message)
{
    if (strstr(message, "\u00a0"))
        return "\nhint: The SQL has no-break spaces, as text from a web page does. Replace them with plain ones.";
    return g_regex_match_simple("LINE \\d+: \\w+=[#>] ", message, G_REGEX_RAW, 0)
               ? "\nhint: This is a copy of psql's screen. Take out the prompts and the output, or give it to "
                 "\"pgjoust analyze\"."
               : "";
}
