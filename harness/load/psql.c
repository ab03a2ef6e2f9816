#include "harness/load/psql.h"

#include <string.h>

#include "harness/load/sql_token.h"

#define SPACES " \t\r\n"

static void advance(PsqlReader *reader, const char *to)
{
    for (; reader->at < to; reader->at++)
        reader->line += *reader->at == '\n';
}

static const char *next_line(const char *at)
{
    at += strcspn(at, "\n");
    return at + (*at == '\n');
}

static char *between(Arena *arena, const char *start, const char *end)
{
    return arena_take(arena, g_strndup(start, (gsize)(end - start)));
}

static bool ends_rows(const char *line)
{
    return g_str_has_prefix(line, "\\.") && strchr("\n", line[2 + strspn(line + 2, " \t\r")]);
}

/* `copy` starts at the word COPY. */
static void find_rows(Arena *arena, PsqlReader *reader, PsqlItem *item, const char *copy)
{
    Token direction = TOKEN_FIND(token_first(copy), "FROM", "TO", ";");
    const char *end;

    if (!TOKEN_IS(direction, "FROM") || !TOKEN_IS(token_after(direction), "STDIN"))
        return;
    for (end = reader->rows = next_line(item->end); *end && !ends_rows(end);)
        end = next_line(end);
    item->rows = between(arena, reader->rows, end);
    reader->after_rows = next_line(end);
    reader->rows_are_open = !*end;
}

/* A command's quotes end with its line. */
static const char *quoted_end(const char *at)
{
    char quote = *at++;

    for (; *at && *at != '\n' && *at != quote; at++)
        at += quote == '\'' && *at == '\\' && at[1] && at[1] != '\n';
    return at + (*at == quote);
}

bool psql_is(const PsqlItem *item, const char *commands)
{
    g_auto(GStrv) names = item->command ? g_strsplit(commands, " ", -1) : NULL;

    return names && g_strv_contains((const char *const *)names, item->command);
}

static void take_command(Arena *arena, PsqlReader *reader, PsqlItem *item)
{
    const char *name = reader->at + 1,
               *arguments = name + (strchr(";!", *name) && *name ? 1 : strcspn(name, SPACES "\\;"));
    const char *end = arguments;

    item->command = between(arena, name, arguments);
    if (g_ascii_strcasecmp(item->command, "copy") == 0)
        item->command = "copy";
    if (psql_is(item, "copy ! h help sf sf+ sv sv+") || arguments[strspn(arguments, " \t")] == '|')
        end += strcspn(end, "\n");
    while (*name != ';' && *end && *end != '\n' && *end != '\\')
        end = strchr("'\"`", *end) ? quoted_end(end) : end + 1;
    item->end = end;
    item->arguments = g_strstrip(between(arena, arguments, end));
    if (psql_is(item, "copy"))
        find_rows(arena, reader, item, between(arena, name, end));
    advance(reader, end + (g_str_has_prefix(end, "\\\\") ? 2 : 0));
}

bool psql_next(Arena *arena, PsqlReader *reader, PsqlItem *item)
{
    while (reader->at == reader->rows || (sql_is_blank(reader->at) && !sql_is_hint(reader->at))) {
        bool at_rows = reader->at == reader->rows;

        advance(reader, at_rows ? reader->after_rows : sql_token_end(reader->at));
        reader->rows = at_rows ? NULL : reader->rows;
    }
    *item = (PsqlItem){.start = reader->at, .line = reader->line};
    if (!*reader->at)
        return false;
    if (*reader->at == '\\') {
        take_command(arena, reader, item);
        return true;
    }
    item->end = sql_statement_end(reader->at);
    item->ended = *item->end == ';';
    if (item->ended && TOKEN_IS(token_first(item->start), "COPY"))
        find_rows(arena, reader, item, item->start);
    advance(reader, item->end + item->ended);
    return true;
}

/* Two quotes in a row stand for one. Returns the end. */
static const char *append_string(GString *value, const char *at)
{
    for (bool again = false; *at == '\''; again = true) {
        const char *end = quoted_end(at);
        g_autofree char *inner = g_strndup(at + 1, (gsize)MAX(end - at - 2, 0));
        g_autofree char *plain = g_str_has_suffix(inner, "\\") ? g_strdup(inner) : g_strcompress(inner);

        g_string_append_printf(value, "%s%s", again ? "'" : "", plain);
        at = end;
    }
    return at;
}

/* Returns the argument's end, or NULL. */
static const char *append_argument(Arena *arena, GString *value, const char *at, const GPtrArray *variables)
{
    while (*at && !g_ascii_isspace(*at)) {
        const char *end = *at == ':' ? sql_token_end(at) : *at == '"' ? quoted_end(at) : at + 1;
        const char *text = between(arena, at, end), *replaced = sql_substitute(arena, text, variables);

        /* GLib reads all of psql's escapes but \x. */
        if (*at == '`' || (*at == '\'' && g_strstr_len(at, quoted_end(at) - at, "\\x")) ||
            (*at == ':' && text[1] && text[1] != ':' && strcmp(text, replaced) == 0))
            return NULL;
        if (*at == '\'')
            end = append_string(value, at);
        else
            g_string_append(value, replaced);
        at = end;
    }
    return at;
}

GPtrArray *psql_arguments(Arena *arena, const PsqlItem *item, const GPtrArray *variables)
{
    GPtrArray *all = arena_list(arena);

    for (const char *at = item->arguments; *at; at += strspn(at, SPACES)) {
        g_autoptr(GString) value = g_string_new(NULL);

        at = append_argument(arena, value, at, variables);
        if (!at)
            return NULL;
        /* Only a variable's value keeps a semicolon that was typed after it. */
        if (!*at && at[-1] == ';' && !psql_is(item, "set"))
            g_string_truncate(value, value->len - 1);
        if (value->len || at[-1] != ';')
            g_ptr_array_add(all, arena_copy(arena, value->str));
    }
    return all;
}

PsqlCopy psql_copy(Arena *arena, const PsqlItem *item)
{
    Token direction = TOKEN_FIND(token_first(item->arguments), "FROM", "TO");
    const char *start = direction.end + strspn(direction.end, SPACES);
    bool quoted = *start == '\'';
    const char *end = quoted ? sql_token_end(start) : start + strcspn(start, SPACES ";");
    Token target = {.start = start, .end = end};
    PsqlCopy copy = {.head = between(arena, item->arguments, direction.end),
                     .options = between(arena, end, end + strlen(end) - g_str_has_suffix(end, ";")),
                     .reads = TOKEN_IS(direction, "FROM"),
                     .has_program = TOKEN_IS(target, "PROGRAM")};

    if (end - start <= 2 * quoted || TOKEN_IS(target, "PROGRAM", "STDIN", "STDOUT", "PSTDIN", "PSTDOUT"))
        return copy;
    g_autoptr(GString) file = g_string_new_len(start + quoted, end - start - 2 * quoted);

    g_string_replace(file, "''", "'", 0);
    copy.file = arena_copy(arena, file->str);
    return copy;
}
