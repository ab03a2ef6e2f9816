#include "harness/search/calls.h"

#include <string.h>

#include "harness/base/text.h"

/* The file of that name. */
extern const char catalog_sql[];

enum { HOW, CODE, WORD, TYPES, EXTENSION, N_COLUMNS };

/* The first argument comes from a column, so that the call is not folded. The others are constants, as they mostly are.
 */
#define FROM_ROWS "FROM (SELECT @{a1} AS a OFFSET 0) AS v, generate_series(0, @{calls})"

/* The skipped rows are computed too. The last is sent, so that its value is compared between the sides. */
#define LAST_ROW " OFFSET @{calls}"

static const Variable few_calls = {.name = "calls", .usual = 10, .least = 1, .most = 50000};

Shape *calls_catalog_shape(Arena *arena)
{
    Shape *shape = shape_new(arena, "catalog", FROM_CALLS);

    shape->setup = "SELECT format('CREATE EXTENSION IF NOT EXISTS %I CASCADE', name) FROM pg_available_extensions "
                   "ORDER BY name \\gexec";
    shape->statement = catalog_sql;
    return shape;
}

static const Variable *find_type(const Written *written, const char *name)
{
    EACH (Variable, type, written->types) {
        if (strcmp(type->name, name) == 0)
            return type;
    }
    return NULL;
}

/* `pattern` has one %s. The arguments after the first share a size of their own. */
static void add_choices(Arena *arena, Variable *argument, const Variable *type, const char *pattern, bool first)
{
    EACH (char, choice, type->choices) {
        GString *text = g_string_new(pattern);

        g_string_replace(text, "%s", choice, 1);
        if (!first)
            g_string_replace(text, "@{size}", "@{second_size}", 0);
        g_ptr_array_add(argument->choices, arena_take(arena, g_string_free(text, FALSE)));
    }
}

static Variable *add_argument(Arena *arena, Shape *shape)
{
    Variable *argument = ARENA_NEW(arena, Variable, 1);

    *argument = (Variable){.name = arena_printf(arena, "a%u", shape->variables->len + 1), .choices = arena_list(arena)};
    g_ptr_array_add(shape->variables, argument);
    return argument;
}

/* Returns them as the call has them, or NULL if a type has no values. */
static GPtrArray *add_arguments(Arena *arena, const Written *written, Shape *shape, char *const *columns)
{
    g_auto(GStrv) types = g_strsplit(columns[TYPES], " ", -1);
    GPtrArray *texts = arena_list(arena);

    for (char **name = types; *name; name++) {
        const Variable *type = find_type(written, *name);
        bool first = name == types, input = strcmp(columns[HOW], "input") == 0;

        if (!type)
            return NULL;
        Variable *argument = add_argument(arena, shape);

        add_choices(arena, argument, type, input ? "(%s)::text" : "%s", first);
        if (input)
            add_choices(arena, argument, find_type(written, "text"), "%s", first);
        else if (!first && strcmp(*name, "text") == 0)
            add_choices(arena, argument, find_type(written, "word"), "%s", first);
        g_ptr_array_add(texts, first ? "a" : arena_printf(arena, "@{%s}", argument->name));
    }
    return texts;
}

/* A variadic function takes its last argument twice, or as an array. */
static const char *call_of(Arena *arena, char *const *columns, GPtrArray *arguments)
{
    const char *how = columns[HOW], *word = columns[WORD];
    int last = list_length(arguments) - 1;

    if (strcmp(how, "input") == 0 || strcmp(how, "output") == 0)
        return arena_printf(arena, "a::%s", *how == 'i' ? word : "text");
    if (strcmp(how, "operator") == 0 && last == 1)
        return arena_printf(arena, "a %s (@{a2})", word);
    if (strcmp(how, "operator") == 0)
        return arena_printf(arena, "%s a", word);
    if (strcmp(how, "variadic") == 0 && g_str_has_suffix(columns[TYPES], "any"))
        g_ptr_array_add(arguments, list_at(arguments, last));
    else if (strcmp(how, "variadic") == 0 && last >= 0)
        arguments->pdata[last] = arena_printf(arena, "VARIADIC %s", (char *)list_at(arguments, last));
    return arena_printf(arena, "%s(%s)", word, arena_take(arena, text_join(arguments, ", ")));
}

static const char *aggregate_statement(Arena *arena, Shape *shape, const char *call, const char *from)
{
    Variable *way = ARENA_NEW(arena, Variable, 1);
    /* To print all that an aggregate has collected would cost more than to collect it. */
    const char *plain = arena_printf(arena, "%s%s", from, strstr(call, "agg") ? " OFFSET 1" : "");

    *way = (Variable){.name = "frame", .choices = arena_list_of(arena, plain)};
    g_ptr_array_add(way->choices, arena_printf(arena, "OVER (ROWS 5 PRECEDING) %s" LAST_ROW, from));
    g_ptr_array_add(shape->variables, way);
    return arena_printf(arena, "SELECT %s @{frame}", call);
}

static Shape *shape_of(Arena *arena, const Written *written, char *const *columns)
{
    Shape *shape = shape_new(arena, columns[CODE], FROM_CALLS);
    GPtrArray *arguments = add_arguments(arena, written, shape, columns);

    if (!arguments)
        return NULL;
    const char *from = arguments->len ? FROM_ROWS : "FROM generate_series(0, @{calls})";
    const char *call = call_of(arena, columns, arguments);

    if (strcmp(columns[HOW], "aggregate") == 0) {
        shape->statement = aggregate_statement(arena, shape, call, from);
    } else if (strcmp(columns[HOW], "set") == 0) {
        g_ptr_array_add(shape->variables, (void *)&few_calls);
        shape->statement =
            arena_printf(arena, "SELECT count(*) FROM (SELECT %s %s LIMIT 2000 * @{calls}) AS s", call, from);
    } else {
        shape->statement = arena_printf(arena, "SELECT %s %s" LAST_ROW, call, from);
    }
    if (*columns[EXTENSION] && strcmp(columns[EXTENSION], "plpgsql") != 0)
        shape->setup = arena_printf(arena, "CREATE EXTENSION \"%s\" CASCADE;", columns[EXTENSION]);
    shape_complete(shape, written->common);
    return shape;
}

/* A patched server wrote the text, so a line counts only if it has nothing but names and operators. */
static bool is_plain(const char *line)
{
    return g_regex_match_simple("^\\w+\t[\\w.]+\t(\\w+|\"\\w+\"|[-+*/<>=~!@#%^&|`?]+)\t[\\w ]*\t[-\\w]*$", line,
                                G_REGEX_RAW, 0);
}

GPtrArray *calls_shapes(Arena *arena, const Written *written, const char *catalog, const char *known)
{
    g_auto(GStrv) lines = g_strsplit(catalog, "\n", -1), old = g_strsplit(or_empty(known), "\n", -1);
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    GPtrArray *shapes = arena_list(arena);

    for (char **line = old; *line; line++)
        g_hash_table_add(seen, *line);
    for (char **line = lines; *line; line++) {
        if (!g_hash_table_add(seen, *line) || !is_plain(*line))
            continue;
        Shape *shape =
            shape_of(arena, written, arena_own(arena, g_strsplit(*line, "\t", N_COLUMNS), (GDestroyNotify)g_strfreev));

        if (shape)
            g_ptr_array_add(shapes, shape);
    }
    return shapes;
}
