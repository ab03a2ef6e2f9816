#include "harness/load/sql_source.h"

#include <string.h>

#include "harness/load/sql_token.h"

/* As a count of rows: all that are left; and a move that is not simply forward. */
#define ALL_ROWS (-1)
#define ELSEWHERE (-2)

/* The cursor of a FETCH or a MOVE is its last word. */
static Token cursor_of(const char *text)
{
    Token token = token_first(text);

    while (*token_after(token).start)
        token = token_after(token);
    return token;
}

static gint64 count_of(const char *text)
{
    Token token = token_after(token_first(text));

    if (TOKEN_IS(token, "FORWARD", "NEXT"))
        token = token_after(token);
    if (TOKEN_IS(token, "ALL"))
        return ALL_ROWS;
    if (g_ascii_isdigit(*token.start))
        return MIN(g_ascii_strtoll(token.start, NULL, 10), G_MAXINT);
    return TOKEN_IS(token, "FROM", "IN") || !*token_after(token).start ? 1 : ELSEWHERE;
}

/* The query of a DECLARE or a PREPARE of that name, or NULL. */
static const char *defined_query(const char *text, const char *keyword, Token name)
{
    Token first = token_first(text);

    if (!TOKEN_IS(first, keyword) || !token_equal(token_after(first), name))
        return NULL;
    return TOKEN_FIND(first, "FOR", "AS").end;
}

/* After a move that is not simply forward, the OFFSET only says that the rows are some part of the query's. */
static const char *fetched_query(Arena *arena, const GPtrArray *earlier, const char *fetch)
{
    Token cursor = cursor_of(fetch);
    gint64 count = count_of(fetch), offset = 0;
    const char *query = NULL;

    EACH (SqlStatement, statement, earlier) {
        const char *text = statement->text, *declared = defined_query(text, "DECLARE", cursor);

        if (declared) {
            query = declared;
            offset = 0;
        } else if (TOKEN_IS(token_first(text), "FETCH", "MOVE") && token_equal(cursor_of(text), cursor)) {
            offset += MAX(count_of(text), 1);
        }
    }
    if (!query)
        return fetch;
    offset += count == ELSEWHERE;
    if (count >= 0)
        query = arena_printf(arena, "%s\nLIMIT %" G_GINT64_FORMAT, query, count);
    return offset ? arena_printf(arena, "%s\nOFFSET %" G_GINT64_FORMAT, query, offset) : query;
}

/* Puts the arguments of an EXECUTE in the places of $1, $2 and so on. `open` is the "(" before them. */
static const char *with_arguments(Arena *arena, const char *query, Token open)
{
    GString *text = g_string_new(NULL);

    for (const char *end; *query; query = end) {
        char *number_end = NULL;
        gint64 number = *query == '$' && g_ascii_isdigit(query[1]) ? g_ascii_strtoll(query + 1, &number_end, 10) : 0;
        Token before = open;

        end = number ? number_end : sql_token_end(query);
        for (gint64 i = 1; i < number && *before.start; i++)
            before = TOKEN_FIND(token_after(before), ",");
        if (number)
            g_string_append_printf(text, "(%.*s)", (int)(TOKEN_FIND(token_after(before), ",").start - before.end),
                                   before.end);
        else
            g_string_append_len(text, query, end - query);
    }
    return arena_take(arena, g_string_free(text, FALSE));
}

static const char *executed_query(Arena *arena, const GPtrArray *earlier, const char *execute)
{
    Token name = token_after(token_first(execute));

    for (int i = list_length(earlier); i-- > 0;) {
        const char *query = defined_query(((const SqlStatement *)list_at(earlier, i))->text, "PREPARE", name);

        if (query)
            return with_arguments(arena, query, token_after(name));
    }
    return execute;
}

const char *sql_source(Arena *arena, const GPtrArray *earlier, const SqlStatement *statement)
{
    if (strcmp(statement->keyword, "FETCH") == 0)
        return fetched_query(arena, earlier, statement->text);
    if (strcmp(statement->keyword, "EXECUTE") == 0)
        return executed_query(arena, earlier, statement->text);
    return statement->text;
}
