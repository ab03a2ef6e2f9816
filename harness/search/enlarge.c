#include "harness/search/enlarge.h"

#include <string.h>

#include "harness/base/text.h"
#include "harness/load/sql_shape.h"
#include "harness/load/sql_token.h"
#include "harness/search/script.h"

#define MOST_TABLES 4
#define MOST_LITERALS 2

static const Variable numbers[] = {{.name = "rows", .usual = 200, .least = 1, .most = 200000},
                                   {.name = "groups", .usual = 10, .least = 1, .most = 200000},
                                   {.name = "copies", .usual = 16, .least = 1, .most = 50000},
                                   {.name = "calls", .usual = 100, .least = 1, .most = 500000}};

/* From the start of one token to that of another, as a shape's text. */
static const char *between(Arena *arena, const char *start, const char *end)
{
    return shape_quote(arena, arena_take(arena, g_strndup(start, (gsize)(end - start))));
}

static void add_form(Arena *arena, Shape *shape, const char *more_setup, const char *statement)
{
    Shape *form = shape_new(arena, shape->name, shape->origin);
    GPtrArray *common = arena_list(arena);

    form->setup = arena_printf(arena, "%s%s", shape->setup, more_setup);
    form->statement = statement;
    form->settings = shape->settings;
    g_ptr_array_extend(form->variables, shape->variables, NULL, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++)
        g_ptr_array_add(common, (void *)&numbers[i]);
    shape_complete(form, common);
    g_ptr_array_add(shape->larger, form);
}

typedef struct {
    const char *name; /* as it was written */
    Token last_word;  /* of that name */
    Token rest;
} Table;

/* Returns false if the SQL makes no table, or one of the tests' two large ones. */
static bool read_table(Arena *arena, const char *sql, Table *table)
{
    Token token = token_after(token_first(sql));

    if (TOKEN_IS(token, "UNLOGGED"))
        token = token_after(token);
    if (!TOKEN_IS(token_first(sql), "CREATE") || !TOKEN_IS(token, "TABLE"))
        return false;
    Token first = token_after(token), last = first;

    while (TOKEN_IS(token_after(last), "."))
        last = token_after(token_after(last));
    *table = (Table){.name = between(arena, first.start, last.end), .last_word = last, .rest = token_after(last)};
    return !TOKEN_IS(last, "IF", "tenk1", "tenk2", "onek", "onek2");
}

static bool takes_an_integer(Token type)
{
    return TOKEN_IS(type, "int", "integer", "int2", "int4", "int8", "smallint", "bigint", "numeric", "float", "float4",
                    "float8", "real", "text", "varchar") &&
           !TOKEN_IS(token_beside(type), "[") && !TOKEN_IS(TOKEN_FIND(type, ",", "GENERATED"), "GENERATED");
}

/* The first column gets distinct values, as a key needs, and so does any other that says it is one. */
static void append_fill(Arena *arena, GString *sql, const Table *table)
{
    GPtrArray *columns = arena_list(arena), *values = arena_list(arena);

    for (Token at = table->rest; TOKEN_IS(at, "(", ","); at = TOKEN_FIND(token_after(at), ",")) {
        Token name = token_after(at);
        bool key = !columns->len || TOKEN_IS(TOKEN_FIND(name, ",", "PRIMARY", "UNIQUE"), "PRIMARY", "UNIQUE");

        if (!takes_an_integer(token_after(name)))
            continue;
        g_ptr_array_add(columns, (void *)between(arena, name.start, name.end));
        g_ptr_array_add(values, key ? "g" : "g % @{groups}");
    }
    if (columns->len)
        g_string_append_printf(
            sql, "INSERT INTO %s (%s) SELECT %s FROM generate_series(1, @{rows}) AS g ON CONFLICT DO NOTHING;\n",
            table->name, arena_take(arena, text_join(columns, ", ")), arena_take(arena, text_join(values, ", ")));
}

/* The Tables that the statement names, in its order. If it names none, as when it reads a view, all. */
static GPtrArray *tables_of(Arena *arena, const char *statement, const GPtrArray *made)
{
    GPtrArray *all = arena_list(arena), *named = arena_list(arena);

    EACH (char, sql, made) {
        Table table;

        if (read_table(arena, sql, &table))
            g_ptr_array_add(all, ARENA_COPY(arena, table));
    }
    for (Token token = token_first(statement); *token.start; token = token_after(token)) {
        EACH (Table, table, all) {
            if (token_equal(token, table->last_word) && !g_ptr_array_find(named, table, NULL))
                g_ptr_array_add(named, table);
        }
    }
    return named->len ? named : all;
}

/* Copies of a single table's rows keep a join's growth linear. */
static void add_more_rows(Arena *arena, Shape *shape, const GPtrArray *tables, const char *statement)
{
    const char *first = ((Table *)list_at(tables, 0))->name;
    g_autoptr(GString) fill = g_string_new(NULL);

    for (int i = 0; i < MIN(list_length(tables), MOST_TABLES); i++)
        append_fill(arena, fill, list_at(tables, i));
    if (fill->len)
        add_form(arena, shape, fill->str, statement);
    add_form(arena, shape,
             arena_printf(arena,
                          "INSERT INTO %s SELECT r.* FROM generate_series(1, @{rows}), %s AS r LIMIT @{rows} "
                          "ON CONFLICT DO NOTHING;\n",
                          first, first),
             statement);
}

/* A constant with its type, as in date '2020-01-01' or '1'::numeric(5, 2). */
typedef struct {
    const char *start, *end;
    const char *value, *cast; /* the second is empty, or "::" and a type */
} Literal;

static bool names_a_type(Token before)
{
    return g_ascii_isalpha(*before.start) &&
           !TOKEN_IS(before, "SELECT", "LIKE", "ILIKE", "FROM", "FOR", "IN", "PLACING", "WHEN", "THEN", "ELSE", "AND",
                     "OR", "NOT", "TO", "ESCAPE", "SIMILAR", "BETWEEN", "ZONE", "VALUE", "PASSING", "PATH", "DEFAULT",
                     "BOTH", "LEADING", "TRAILING");
}

static Literal literal_at(Arena *arena, Token before, Token token)
{
    Literal literal = {.start = token.start, .end = token.end, .cast = ""};
    Token type = token_after(token_after(token));

    if (g_ascii_isdigit(*token.start))
        literal.end = token.start + strspn(token.start, "0123456789._");
    literal.value = between(arena, token.start, literal.end);
    if (*token.start == '\'' && names_a_type(before)) {
        literal.start = before.start;
        literal.cast = arena_printf(arena, "::%s", between(arena, before.start, before.end));
    } else if (*token.start == '\'' && TOKEN_IS(token_after(token), "::")) {
        if (TOKEN_IS(token_after(type), "("))
            type = token_group_end(token_after(type));
        while (TOKEN_IS(token_after(type), "[", "]"))
            type = token_after(type);
        literal.cast = between(arena, token_after(token).start, type.end);
        literal.end = type.end;
    }
    return literal;
}

/* The statement runs for each row of a series. One of its constants depends on the row, so that nothing is folded. */
static void add_repeated(Arena *arena, Shape *shape, const char *statement, const Literal *literal, const char *value,
                         const char *cast)
{
    add_form(arena, shape, "",
             arena_printf(arena,
                          "SELECT s.* FROM generate_series(1, @{calls}) AS calls (n), LATERAL (%s"
                          "CASE WHEN calls.n > 0 THEN %s END%s%s%s) AS s OFFSET 1e9",
                          between(arena, statement, literal->start), value, cast, shape_quote(arena, literal->end),
                          script_gap(statement)));
}

static void add_calls(Arena *arena, Shape *shape, const char *statement)
{
    Token before = token_first(statement);
    const char *done = statement;
    int found = 0;

    for (Token token = before; *token.start && found < MOST_LITERALS; before = token, token = token_after(token)) {
        if (token.start < done || (*token.start != '\'' && !g_ascii_isdigit(*token.start)))
            continue;
        Literal literal = literal_at(arena, before, token);

        found++;
        done = literal.end;
        add_repeated(arena, shape, statement, &literal, literal.value, literal.cast);
        if (*literal.cast)
            add_repeated(arena, shape, statement, &literal, arena_printf(arena, "%s%s", literal.value, literal.cast),
                         "");
        else if (*token.start == '\'')
            add_repeated(arena, shape, statement, &literal, arena_printf(arena, "repeat(%s, @{copies})", literal.value),
                         "");
    }
}

/* The tests of the planner mostly show a plan, and never run it. So the forms have no EXPLAIN. */
void enlarge(Arena *arena, Shape *shape, const char *statement, const GPtrArray *made)
{
    const char *explained = sql_shape(arena, statement).plain, *plain = explained ? explained : statement;
    const char *repeatable = shape_quote(arena, script_repeatable(arena, plain));
    const GPtrArray *tables = tables_of(arena, plain, made);
    Token first = token_first(plain);

    shape->larger = arena_list(arena);
    if (explained)
        add_form(arena, shape, "", repeatable);
    if (tables->len)
        add_more_rows(arena, shape, tables, repeatable);
    else if (TOKEN_IS(first, "SELECT") && (!made->len || !TOKEN_IS(TOKEN_FIND(first, "FROM"), "FROM")))
        add_calls(arena, shape, plain);
}
