#include "harness/search/tests.h"

#include <string.h>

#include "harness/search/slice.h"

/* The tables that many tests share are made by the first, and get their indexes from the second. */
#define TABLES_SCRIPT "src/test/regress/sql/test_setup.sql"
#define INDEXES_SCRIPT "src/test/regress/sql/create_index.sql"

#define CONTRIB "contrib/"

typedef struct {
    Arena *arena;
    Source *source;
    const char *tree;
    const TestScript *prelude;
    GPtrArray *scripts;
} Tree;

bool tests_has_path(const char *path)
{
    return g_str_has_suffix(path, ".sql") &&
           g_regex_match_simple("^(src/test/regress|src/pl/plpgsql/src|contrib/[-\\w]+)/sql/[-\\w.]+$", path,
                                G_REGEX_RAW, 0);
}

/* From "a/sql/b.sql" to "a/expected/b.out", or back. */
static const char *sibling(Arena *arena, const char *path, const char *folder, const char *suffix)
{
    g_autofree char *own_folder = g_path_get_dirname(path), *top = g_path_get_dirname(own_folder);
    g_autofree char *name = g_path_get_basename(path);

    return arena_printf(arena, "%s/%s/%.*s%s", top, folder, (int)(strlen(name) - strlen(suffix)), name, suffix);
}

const char *tests_path_of_output(Arena *arena, const char *path)
{
    const char *test = g_str_has_suffix(path, ".out") ? sibling(arena, path, "sql", ".sql") : "";

    return tests_has_path(test) ? test : NULL;
}

GHashTable *tests_outputs(Arena *arena, Source *source, const char *tree, const TestScript *script)
{
    g_autoptr(GString) output = source_read(source, tree, sibling(arena, script->path, "expected", ".out"));

    return script_outputs(arena, script, output ? output->str : "");
}

static const char *read_text(void *context, const char *path)
{
    const Tree *tree = context;
    GString *text = source_read(tree->source, tree->tree, path);

    return text ? arena_take(tree->arena, g_string_free(text, FALSE)) : NULL;
}

static TestScript *read_script(Tree *tree, const char *path, const char *text)
{
    return script_read(tree->arena, arena_copy(tree->arena, path), text ? text : "",
                       &(DataReader){.read = read_text, .context = tree});
}

static const TestScript *read_prelude(Tree *tree)
{
    TestScript *tables = read_script(tree, TABLES_SCRIPT, read_text(tree, TABLES_SCRIPT));
    GPtrArray *indexes =
        slice_lasting(tree->arena, read_script(tree, INDEXES_SCRIPT, read_text(tree, INDEXES_SCRIPT)), tables);

    tables->steps = slice_lasting(tree->arena, tables, NULL);
    g_ptr_array_extend(tables->steps, indexes, NULL, NULL);
    return tables;
}

static void add_script(const char *path, const GString *content, void *context)
{
    Tree *tree = context;
    TestScript *script = read_script(tree, path, content->str);

    if (g_str_has_prefix(path, CONTRIB)) {
        const char *name =
            arena_take(tree->arena, g_strndup(path + strlen(CONTRIB), strcspn(path + strlen(CONTRIB), "/")));

        if (source_has(tree->source, tree->tree, arena_printf(tree->arena, CONTRIB "%s/%s.control", name, name)))
            script->extension = name;
    } else {
        script->prelude = tree->prelude;
    }
    if (strcmp(path, TABLES_SCRIPT) != 0)
        g_ptr_array_add(tree->scripts, script);
}

GPtrArray *tests_read(Arena *arena, Source *source, const char *tree_id, const GPtrArray *paths, GError **error)
{
    Tree tree = {.arena = arena, .source = source, .tree = tree_id, .scripts = arena_list(arena)};

    tree.prelude = read_prelude(&tree);
    EACH (char, path, paths) {
        g_autoptr(GString) text = source_read(source, tree_id, path);

        if (text)
            add_script(path, text, &tree);
    }
    return paths || source_each_file(source, tree_id, tests_has_path, add_script, &tree, error) ? tree.scripts : NULL;
}
