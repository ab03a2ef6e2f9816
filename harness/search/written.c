#include "harness/search/written.h"

#include <string.h>

#include "harness/base/text.h"
#include "harness/load/sql_shape.h"
#include "harness/matrix/bind.h"
#include "harness/matrix/library.h"
#include "harness/matrix/matrix.h"
#include "harness/search/script.h"

/* Those of the library that a session cannot set. */
#define SERVER_SETTINGS "^(wal_level|shared_|max_prepared_transactions|log_line_prefix)"

/* The files of matrices/search, one after another. */
extern const char search_yaml[];

static const Variable library_rows = {.name = "rows", .usual = 2000, .least = 1000, .most = 200000};

/* A number is written "1000 in 1..200000". */
static Variable *read_variable(Arena *arena, const Node *node)
{
    Variable *variable = ARENA_NEW(arena, Variable, 1);
    char *rest;

    variable->name = node->name;
    if (node->kind == NODE_SCALAR) {
        variable->usual = (int)g_ascii_strtoll(node->text, &rest, 10);
        g_assert(g_str_has_prefix(rest, " in "));
        variable->least = (int)g_ascii_strtoll(rest + strlen(" in "), &rest, 10);
        variable->most = (int)g_ascii_strtoll(rest + strlen(".."), NULL, 10);
        g_assert(variable->least <= variable->usual && variable->usual <= variable->most);
        return variable;
    }
    variable->choices = arena_list(arena);
    EACH (Node, choice, node->children)
        g_ptr_array_add(variable->choices, (void *)or_empty(choice->text));
    return variable;
}

static Variable *read_type(Arena *arena, const Node *types, const Node *node)
{
    if (node->kind != NODE_SCALAR)
        return read_variable(arena, node);
    Variable *variable = read_variable(arena, node_get(types, node->text));

    variable->name = node->name;
    for (guint i = 0; i < variable->choices->len; i++)
        variable->choices->pdata[i] = arena_printf(arena, "(%s)::%s", (char *)variable->choices->pdata[i], node->name);
    return variable;
}

static const char *text_of(const Node *map, const char *key)
{
    const Node *node = node_get(map, key);

    return node ? or_empty(node->text) : "";
}

static const GPtrArray *children_of(const Node *map, const char *key)
{
    const Node *node = node_get(map, key);

    return node ? node->children : NULL;
}

static Shape *read_shape(Arena *arena, const Node *node)
{
    Shape *shape = shape_new(arena, node->name, FROM_SHAPES);

    shape->setup = text_of(node, "setup");
    shape->reset = text_of(node, "reset");
    shape->statement = text_of(node, "statement");
    EACH (Node, setting, children_of(node, "settings"))
        pairs_set(arena, shape->settings, setting->name, setting->text);
    EACH (Node, variable, children_of(node, "variables"))
        g_ptr_array_add(shape->variables, read_variable(arena, variable));
    return shape;
}

/* Whether one session can run it beside others, on a server that was not started for it, and does its work itself. */
static bool is_plain_statement(const Node *workload)
{
    static const char *const keys[] = {"about",     "releases", "variables", "setup", "reset",
                                       "statement", "settings", "planning",  "sizes", NULL};

    EACH (Node, key, workload->children) {
        if (!g_strv_contains(keys, key->name))
            return false;
    }
    EACH (Node, setting, children_of(workload, "settings")) {
        if (g_regex_match_simple(SERVER_SETTINGS, setting->name, 0, 0))
            return false;
    }
    return *text_of(workload, "statement") && !strstr(text_of(workload, "statement"), "pg_sleep") &&
           strcmp(text_of(workload, "reset"), RESET_DATA) != 0;
}

static const char *with_rows(Arena *arena, const char *sql)
{
    GString *text = g_string_new(sql);

    g_string_replace(text, ":rows", "@{rows}", 0);
    return arena_take(arena, g_string_free(text, FALSE));
}

static Shape *library_shape(Arena *arena, const Node *workload, const char *name, const char *statement)
{
    Shape *shape = shape_new(arena, name, FROM_LIBRARY);
    GString *setup = g_string_new(NULL);

    g_ptr_array_add(shape->variables, (void *)&library_rows);
    EACH (Step, step, script_read(arena, NULL, with_rows(arena, text_of(workload, "setup")), NULL)->steps)
        g_string_append(setup, shape_add_optional(arena, shape, step_for_psql(arena, step), NULL));
    shape->setup = arena_take(arena, g_string_free(setup, FALSE));
    shape->reset = with_rows(arena, text_of(workload, "reset"));
    shape->statement = statement;
    EACH (Node, setting, children_of(workload, "settings"))
        pairs_set(arena, shape->settings, setting->name, setting->text);
    return shape;
}

/* Queries are taken one by one. Other statements need each other, and stay together. */
static void add_library_workload(Arena *arena, const Node *workload, GPtrArray *shapes)
{
    const char *work = with_rows(arena, text_of(workload, "statement"));
    const GPtrArray *steps = script_read(arena, NULL, work, NULL)->steps;
    bool apart = steps->len > 1;
    int number = 0;

    EACH (Step, step, steps)
        apart &= sql_only_reads(step->text);
    EACH (Step, step, apart ? steps : NULL)
        g_ptr_array_add(
            shapes, library_shape(arena, workload, arena_printf(arena, "%s:%d", workload->name, ++number), step->text));
    if (!apart)
        g_ptr_array_add(shapes, library_shape(arena, workload, workload->name, work));
}

Written written_read(Arena *arena)
{
    const Node *document = node_parse(arena, search_yaml, "matrices/search", NULL);
    Written written = {.shapes = arena_list(arena),
                       .common = arena_list(arena),
                       .types = arena_list(arena),
                       .from_library = arena_list(arena)};

    g_assert(document);
    EACH (Node, node, children_of(document, "variables"))
        g_ptr_array_add(written.common, read_variable(arena, node));
    EACH (Node, node, children_of(document, "types"))
        g_ptr_array_add(written.types, read_type(arena, node_get(document, "types"), node));
    g_ptr_array_extend(written.common, written.types, NULL, NULL);
    EACH (Node, node, children_of(document, "shapes")) {
        Shape *shape = read_shape(arena, node);

        shape_complete(shape, written.common);
        g_ptr_array_add(written.shapes, shape);
    }
    EACH (Node, workload, library_read(arena)->children) {
        if (!is_plain_statement(workload))
            continue;
        add_library_workload(arena, workload, written.shapes);
        g_ptr_array_add(written.from_library, (void *)workload->name);
    }
    return written;
}
