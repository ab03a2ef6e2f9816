#include "harness/load/sql_shape.h"

#include <string.h>

typedef struct {
    const char *start, *end;
    bool is_name; /* it follows AS or a dot, where even a reserved word is a name */
} Token;

/* The query within one pair of parentheses, or outside all. Its cut is held back until the query ends. */
typedef struct {
    GString *text, *limit, *offset;
    GString *target; /* one of the three, which gets the next token */
    bool ordered, fetches;
    bool in_keys; /* of its ORDER BY */
} Level;

static bool is_any(Token token, const char *const *words)
{
    size_t length = (size_t)(token.end - token.start);

    for (; *words && !token.is_name; words++) {
        if (length == strlen(*words) && g_ascii_strncasecmp(token.start, *words, length) == 0)
            return true;
    }
    return false;
}

#define IS(token, ...) is_any(token, (const char *const[]){__VA_ARGS__, NULL})

/* The next token that is no blank. It is empty at the text's end. */
static Token token_after(Token token)
{
    const char *start = token.end;

    while (sql_is_blank(start))
        start = sql_token_end(start);
    return (Token){.start = start, .end = *start ? sql_token_end(start) : start, .is_name = IS(token, "AS", ".")};
}

static Token first_token(const char *text)
{
    return token_after((Token){.start = text, .end = text});
}

static const char *explained_part(const char *text)
{
    Token token = token_after(first_token(text));

    if (IS(token, "(") && !IS(token_after(token), "SELECT", "WITH", "VALUES", "TABLE", "(")) {
        while (*token.start && !IS(token, ")"))
            token = token_after(token);
        token = token_after(token);
    }
    while (IS(token, "ANALYZE", "ANALYSE", "VERBOSE"))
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
    return list_at(levels, list_length(levels) - 1);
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
    if (IS(token, "LIMIT", "FETCH", "OFFSET", "FOR")) {
        level->in_keys = false;
        level->fetches |= IS(token, "FETCH");
        if (IS(token, "FOR"))
            level->target = level->text;
        else
            level->target = IS(token, "OFFSET") ? level->offset : level->limit;
        return !IS(token, "FOR");
    }
    if (IS(token, "ORDER"))
        level->ordered = level->in_keys = true;
    return level->target != level->text && IS(token, "FIRST", "NEXT", "ROW", "ROWS", "ONLY", "WITH", "TIES");
}

static SqlShape scan(Arena *arena, const SqlStatement *statement)
{
    g_autoptr(GPtrArray) levels = g_ptr_array_new();
    g_autoptr(GString) widened = g_string_new(NULL);
    const char *last_end = statement->text;
    bool stores = false, prints = false;
    SqlShape shape = {0};

    open_level(levels);
    for (Token token = first_token(statement->text); *token.start; token = token_after(token)) {
        if (*token.start == ')' && levels->len > 1)
            close_level(levels, &shape, ((Level *)list_at(levels, list_length(levels) - 2))->target);
        Level *level = innermost(levels);

        if (!follow_clauses(level, token))
            g_string_append_printf(level->target, "%s%.*s", token.start > last_end ? " " : "",
                                   (int)(token.end - token.start), token.start);
        if (levels->len == 1) {
            if (level->in_keys)
                shape.keys_end = (size_t)(token.end - statement->text);
            stores |= IS(token, "INTO", "SET", "DELETE");
            prints |= IS(token, "STDOUT");
        }
        if (*token.start == '(')
            open_level(levels);
        last_end = token.end;
    }
    while (levels->len > 0)
        close_level(levels, &shape, widened);
    bool query = !stores && IS(first_token(statement->text), "SELECT", "WITH", "VALUES", "TABLE", "(");

    shape.ordered &= query;
    if ((shape.cut || shape.inner_cut) && (query || prints))
        shape.widened = arena_copy(arena, widened->str);
    return shape;
}

SqlShape sql_shape(Arena *arena, const SqlStatement *statement)
{
    if (strcmp(statement->keyword, "FETCH") == 0)
        return (SqlShape){0};
    SqlShape shape = scan(arena, statement);

    if (strcmp(statement->keyword, "EXPLAIN") == 0)
        shape.plain = explained_part(statement->text);
    return shape;
}
