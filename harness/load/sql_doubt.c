#include "harness/load/sql_doubt.h"

#include <string.h>

#include "harness/load/sql_token.h"

#define ORDER_IN_VALUE "the plan may decide the order within a value"

#define LISTING_AGGREGATES                                                                                             \
    "array_agg", "string_agg", "xmlagg", "any_value", "json_agg", "jsonb_agg", "json_agg_strict", "jsonb_agg_strict",  \
        "json_arrayagg", "json_objectagg"

#define WINDOW_FUNCTIONS_BY_PLACE "row_number", "ntile", "lag", "lead", "first_value", "last_value", "nth_value"

#define AFTER_SELECT_LIST                                                                                              \
    "FROM", "WHERE", "GROUP", "HAVING", "WINDOW", "UNION", "INTERSECT", "EXCEPT", "ORDER", "LIMIT", "OFFSET", "FETCH"

static bool starts_with(Token token, const char *prefix)
{
    return g_ascii_strncasecmp(token.start, prefix, strlen(prefix)) == 0;
}

/* Whether the sort key is the expression that runs from `value` to `end`. */
static bool is_key(Token key, Token value, Token end)
{
    for (; value.start < end.start; value = token_after(value), key = token_after(key)) {
        if (!token_equal(key, value))
            return false;
    }
    return TOKEN_IS(key, ",", ")", "ASC", "DESC", "NULLS", "COLLATE", "LIMIT");
}

/* Whether an aggregate or an ARRAY() is sorted by the very value that it lists. Its ties then look alike. */
static bool sorts_its_value(Token open)
{
    Token value = token_after(open), order = TOKEN_FIND(value, "ORDER");
    bool is_query = TOKEN_IS(value, "SELECT");

    if (!TOKEN_IS(order, "ORDER"))
        return false;
    while (TOKEN_IS(value, "SELECT", "DISTINCT"))
        value = token_after(value);
    Token end = TOKEN_FIND(value, ",", "ORDER", "FROM", "AS");

    for (Token mark = token_after(order); TOKEN_IS(mark, "BY", ","); mark = TOKEN_FIND(token_after(mark), ",")) {
        Token key = token_after(mark);

        if (is_key(key, value, end) || (is_query && TOKEN_IS(key, "1")))
            return true;
    }
    return false;
}

static const char *doubt_about_call(Token name, Token open)
{
    name.is_name = false;
    if (starts_with(name, "random") || starts_with(name, "gen_random") ||
        (starts_with(name, "uuid") && TOKEN_IS(token_after(open), ")")))
        return "the plans draw its random values in another order";
    if (TOKEN_IS(name, WINDOW_FUNCTIONS_BY_PLACE))
        return "a window's order may have ties";
    bool lists = TOKEN_IS(name, "ARRAY", LISTING_AGGREGATES) || starts_with(name, "json_object_agg") ||
                 starts_with(name, "jsonb_object_agg");

    return lists && !sorts_its_value(open) ? ORDER_IN_VALUE : NULL;
}

static const char *doubt_at(Token token)
{
    Token next = token_after(token);
    const char *tag_end =
        *token.start == '$' ? memchr(token.start + 1, '$', (gsize)(token.end - token.start - 1)) : NULL;

    if (tag_end) {
        g_autofree char *body = g_strndup(tag_end + 1, (gsize)(token.end - tag_end - 1));

        return sql_doubt_anywhere(body);
    }
    if (TOKEN_IS(token, "DISTINCT") && TOKEN_IS(next, "ON"))
        return "ties may decide which rows DISTINCT ON keeps";
    if (TOKEN_IS(token, "ROWS") && (TOKEN_IS(next, "BETWEEN") || TOKEN_IS(token_beside(next), "PRECEDING")))
        return "a window's order may have ties";
    return TOKEN_IS(next, "(") ? doubt_about_call(token, next) : NULL;
}

/* `end` may be NULL. */
static const char *doubt_between(Token token, const char *end)
{
    const char *why = NULL;

    for (; !why && *token.start && (!end || token.start < end); token = token_after(token))
        why = doubt_at(token);
    return why;
}

const char *sql_doubt_anywhere(const char *sql)
{
    return doubt_between(token_first(sql), NULL);
}

/* The last token of an item in a select list, outside its parentheses: its alias, if it has one. */
static Token last_of(Token token, Token end)
{
    while (token_beside(token).start < end.start)
        token = token_beside(token);
    return token;
}

/* Whether a later clause, such as the ORDER BY, may name this item of the select list, by a name or by its number. */
static bool is_referred_to(Token item, Token end, int place)
{
    Token alias = last_of(item, end), clauses = TOKEN_FIND(end, "GROUP", "ORDER");

    for (Token mark = clauses; *mark.start; mark = token_beside(mark)) {
        Token key = token_after(mark);

        if (TOKEN_IS(mark, "BY", ",") &&
            (token_equal(key, alias) || token_equal(key, item) || g_ascii_strtoll(key.start, NULL, 10) == place + 1))
            return true;
    }
    return false;
}

/* A doubt in the query's own select list concerns one column. Anywhere else, it may reach them all. */
SqlDoubt sql_doubt(const char *query, bool picks)
{
    Token first = token_first(query), select = TOKEN_FIND(first, "SELECT"), item = token_after(select);
    SqlDoubt doubt = {0};
    bool places_known = true;

    if (!TOKEN_IS(first, "SELECT", "WITH") || !TOKEN_IS(select, "SELECT"))
        return (SqlDoubt){.why = sql_doubt_anywhere(query), .columns = ALL_COLUMNS};
    Token distinct = item, on = token_after(distinct);

    if (TOKEN_IS(distinct, "DISTINCT"))
        item = TOKEN_IS(on, "ON") ? token_beside(token_after(on)) : on;
    const char *elsewhere = doubt_between(first, select.start);

    if (!elsewhere)
        elsewhere = doubt_between(picks ? on : distinct, item.start);
    for (int place = 0; !elsewhere; place++) {
        Token end = TOKEN_FIND(item, ",", AFTER_SELECT_LIST);
        const char *why = doubt_between(item, end.start);

        if (why) {
            doubt.why = why;
            doubt.columns |= places_known && !is_referred_to(item, end, place) ? 1U << place % 32 : ALL_COLUMNS;
        }
        /* A star stands for any number of columns, and a comma within ARRAY[] parts none. */
        places_known &= *last_of(item, end).start != '*' && TOKEN_FIND(item, "[").start >= end.start;
        if (!TOKEN_IS(end, ",")) {
            elsewhere = doubt_between(end, NULL);
            break;
        }
        item = token_after(end);
    }
    if (!elsewhere)
        return doubt;
    /* Its own DISTINCT ON keeps a row for each key, whichever that is. */
    bool only_picks = elsewhere == doubt_at(distinct);

    return (SqlDoubt){
        .why = elsewhere, .columns = ALL_COLUMNS, .rows = !only_picks && strcmp(elsewhere, ORDER_IN_VALUE) != 0};
}
