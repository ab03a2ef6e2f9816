#include "harness/search/unwrap.h"

#include <string.h>

#include "harness/load/sql_token.h"

static bool makes_wrapper(const GPtrArray *steps)
{
    g_autoptr(GRegex) wrapper = g_regex_new("^CREATE\\s+(OR\\s+REPLACE\\s+)?FUNCTION\\b.*EXPLAIN",
                                            G_REGEX_CASELESS | G_REGEX_DOTALL | G_REGEX_RAW, 0, NULL);

    EACH (char, step, steps) {
        if (g_regex_match(wrapper, step, 0, NULL))
            return true;
    }
    return false;
}

/* What is between the quotes of a string. Empty for any other token. */
static const char *contents_of(Arena *arena, Token token)
{
    gssize quote = *token.start == '$' ? (gssize)strcspn(token.start + 1, "$") + 2 : *token.start == '\'';

    if (!quote || token.end - token.start < 2 * quote)
        return "";
    GString *text = g_string_new_len(token.start + quote, token.end - token.start - 2 * quote);

    if (quote == 1)
        g_string_replace(text, "''", "'", 0);
    return arena_take(arena, g_string_free(text, FALSE));
}

const char *unwrap_query(Arena *arena, const char *statement, const GPtrArray *made)
{
    if (!makes_wrapper(made))
        return statement;
    for (Token token = token_first(statement); *token.start; token = token_after(token)) {
        Token first = token_first(contents_of(arena, token));
        const char *query = g_strchomp(
            arena_take(arena, g_strndup(first.start, (gsize)(sql_statement_end(first.start) - first.start))));

        if (TOKEN_IS(first, "EXPLAIN"))
            return query;
        if (TOKEN_IS(first, "SELECT", "WITH", "VALUES", "TABLE", "INSERT", "UPDATE", "DELETE", "MERGE"))
            return arena_printf(arena, "EXPLAIN (ANALYZE, TIMING OFF) %s", query);
    }
    return NULL;
}
