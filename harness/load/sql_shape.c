#include "harness/load/sql_shape.h"

#include <string.h>

#include "harness/load/sql_token.h"

/* The query within one pair of parentheses, or outside all. Its cut is held back until the query ends. */
typedef struct {
    GString *text, *limit, *offset;
    GString *target; /* one of the three, which gets the next token */
    bool ordered, fetches;
    bool in_keys; /* of its ORDER BY */
} Level;

static const char *explained_part(const char *text)
{
    Token token = token_after(token_first(text));

    if (TOKEN_IS(token, "(") && !TOKEN_IS(token_after(token), "SELECT", "WITH", "VALUES", "TABLE", "(")) {
        while (*token.start && !TOKEN_IS(token, ")"))
            token = token_after(token);
        token = token_after(token);
    }
    while (TOKEN_IS(token, "ANALYZE", "ANALYSE", "VERBOSE"))
        token = token_after(token);
    return token.start;
}

static void open_level(GPtrArray *levels)
{
    Level *level = g_new(Level, 1);

    *level = (Level){.text = g_string_new(NULL), .limit = g_string_new(NULL), .offset = g_string_new(NULL)};
    level->target = level->text;
    g_ptr_array_add(levels, level);
}

static Level *innermost(const GPtrArray *levels)
{
    return list_last(levels);
}

/* Appends the innermost query to `out`, widened, and notes its cut in the shape. */
static void close_level(GPtrArray *levels, SqlShape *shape, GString *out)
{
    g_autofree Level *level = g_ptr_array_steal_index(levels, levels->len - 1);
    g_autofree char *text = g_string_free(level->text, FALSE);
    g_autofree char *limit = g_strstrip(g_string_free(level->limit, FALSE));
    g_autofree char *offset = g_strstrip(g_string_free(level->offset, FALSE));
    bool limits = level->fetches || (*limit && g_ascii_strcasecmp(limit, "ALL") != 0);
    bool skips = *offset && strcmp(offset, "0") != 0;

    g_string_append(out, text);
    if (*offset && !skips)
        g_string_append(out, " OFFSET 0");
    if (limits && level->ordered && !skips)
        g_string_append_printf(out, " FETCH FIRST (%s) ROWS WITH TIES", *limit ? limit : "1");
    if (levels->len > 0) {
        shape->inner_cut |= limits || skips;
    } else {
        shape->cut = limits || skips;
        shape->offset = skips;
        shape->ordered = level->ordered;
    }
}

/* Returns whether the token belongs to the frame of a cut, and so is left out. */
static bool follow_clauses(Level *level, Token token)
{
    if (TOKEN_IS(token, "LIMIT", "FETCH", "OFFSET", "FOR")) {
        level->in_keys = false;
        level->fetches |= TOKEN_IS(token, "FETCH");
        if (TOKEN_IS(token, "FOR"))
            level->target = level->text;
        else
            level->target = TOKEN_IS(token, "OFFSET") ? level->offset : level->limit;
        return !TOKEN_IS(token, "FOR");
    }
    if (TOKEN_IS(token, "ORDER"))
        level->ordered = level->in_keys = true;
    return level->target != level->text && TOKEN_IS(token, "FIRST", "NEXT", "ROW", "ROWS", "ONLY", "WITH", "TIES");
}

/* A copy of a query without the parentheses around its body, which mean nothing to the server. */
static const char *unwrap(Arena *arena, const char *query)
{
    char *text = arena_copy(arena, query);

    for (;;) {
        Token open = token_first(text);

        /* After WITH, the body is the first group that follows another directly. */
        if (TOKEN_IS(open, "WITH")) {
            do {
                open = token_beside(TOKEN_FIND(open, "(", "SELECT", "VALUES", "INSERT", "UPDATE", "DELETE", "MERGE"));
            } while (TOKEN_IS(open, "AS", ","));
        }
        Token close = token_group_end(open), next = token_after(close);

        if (!TOKEN_IS(open, "(") || !TOKEN_IS(token_after(open), "SELECT", "VALUES", "TABLE", "WITH", "(") ||
            !*close.start || (*next.start && !TOKEN_IS(next, "LIMIT", "OFFSET", "FETCH", "FOR")))
            return text;
        text[open.start - text] = text[close.start - text] = ' ';
    }
}

/* Each other form of the query gets `head` before it and `tail` after it. */
static SqlShape scan(Arena *arena, const char *head, const char *wrapped, const char *tail)
{
    g_autoptr(GPtrArray) levels = g_ptr_array_new();
    g_autoptr(GString) widened = g_string_new(NULL);
    const char *text = unwrap(arena, wrapped), *last_end = text, *keys_end = text;
    bool stores = false, combines = false;
    SqlShape shape = {.query = text};

    open_level(levels);
    for (Token token = token_first(text); *token.start; token = token_after(token)) {
        if (*token.start == ')' && levels->len > 1)
            close_level(levels, &shape, ((Level *)list_at(levels, list_length(levels) - 2))->target);
        Level *level = innermost(levels);

        if (!follow_clauses(level, token))
            g_string_append_printf(level->target, "%s%.*s", token.start > last_end ? " " : "",
                                   (int)(token.end - token.start), token.start);
        if (levels->len == 1) {
            if (level->in_keys)
                keys_end = token.end;
            stores |= TOKEN_IS(token, "INTO", "SET", "DELETE");
            combines |= TOKEN_IS(token, "UNION", "INTERSECT", "EXCEPT");
            shape.picks |= TOKEN_IS(token, "DISTINCT") && TOKEN_IS(token_after(token), "ON");
        }
        if (*token.start == '(')
            open_level(levels);
        last_end = token.end;
    }
    while (levels->len > 0)
        close_level(levels, &shape, widened);
    bool query = !stores && TOKEN_IS(token_first(text), "SELECT", "WITH", "VALUES", "TABLE", "(");

    shape.ordered &= query;
    shape.picks &= shape.ordered && !combines && !shape.inner_cut;
    if (shape.ordered) {
        shape.through_keys = arena_printf(arena, "%s%.*s", head, (int)(keys_end - text), text);
        shape.after_keys = arena_printf(arena, "%s%s", keys_end, tail);
    }
    if ((shape.cut || shape.inner_cut) && query)
        shape.widened = arena_printf(arena, "%s%s%s", head, g_strchug(widened->str), tail);
    return shape;
}

SqlShape sql_shape(Arena *arena, const char *text)
{
    Token first = token_first(text), open = token_after(first), close = token_group_end(open);

    if (TOKEN_IS(first, "FETCH"))
        return (SqlShape){.query = text};
    if (TOKEN_IS(first, "COPY") && TOKEN_IS(open, "(") && TOKEN_IS(token_after(token_after(close)), "STDOUT")) {
        const char *query = arena_printf(arena, "%.*s", (int)(close.start - open.end), open.end);
        SqlShape copy = scan(arena, "COPY (", query, close.start);

        copy.heading = arena_printf(arena, "SELECT * FROM (%s) AS copied LIMIT 0", query);
        return copy;
    }
    SqlShape shape = scan(arena, "", text, "");

    if (!TOKEN_IS(first, "EXPLAIN"))
        return shape;
    shape.plain = explained_part(text);
    for (Token token = first; token.start < shape.plain; token = token_after(token))
        shape.analyzes |= TOKEN_IS(token, "ANALYZE", "ANALYSE") && !TOKEN_IS(token_after(token), "FALSE", "OFF", "0");
    return shape;
}

bool sql_only_reads(const char *statement)
{
    Token token = token_first(statement);

    if (!TOKEN_IS(token, "SELECT", "WITH", "VALUES", "TABLE", "EXPLAIN", "SHOW", "("))
        return false;
    while (*token.start && !TOKEN_IS(token, "INSERT", "UPDATE", "DELETE", "MERGE", "INTO", "CREATE", "REFRESH"))
        token = token_after(token);
    return !*token.start;
}
