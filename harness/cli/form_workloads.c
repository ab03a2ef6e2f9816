/* The flags that choose workloads and change them. */
#include "harness/cli/form.h"

#include <string.h>

#include "harness/base/text.h"
#include "harness/load/driver.h"
#include "harness/matrix/library.h"
#include "harness/matrix/matrix.h"
#include "harness/matrix/shorten.h"

/* The end of a pattern, for a value such as 1..100000. */
#define RANGE "\\d+\\.\\.\\d+$"

static const char *file_stem(const Form *form, const char *path)
{
    char *name = arena_take(form->arena, g_path_get_basename(path));

    if (g_str_has_suffix(name, ".sql") && strlen(name) > strlen(".sql"))
        *strrchr(name, '.') = '\0';
    return name;
}

static Node *new_workload(const Form *form, const char *flag, const char *key, Node *value)
{
    Node *workload = form_container(form, NODE_MAP, flag);

    node_put(form->arena, workload, key, value);
    return workload;
}

static Node *named_workload(const Form *form, const char *value, GError **error)
{
    static const char *const builtins[] = {"tpcb-like", "simple-update", "select-only", NULL};
    Node *own = form_entry(form, "workloads", value);

    if (own)
        return own;
    if (g_strv_contains(builtins, value))
        return new_workload(form, "workload", "builtin", form_scalar(form, "workload", value));
    if (form_is_file(form, value))
        return new_workload(form, "workload", "script",
                            form_scalar(form, "workload", matrix_absolute(form->arena, value)));
    const Node *library = library_read(form->arena);
    GPtrArray *names = arena_list_of(form->arena, LIBRARY_AUTO);

    if (node_get(library, value) || strcmp(value, LIBRARY_ALL) == 0 || strcmp(value, LIBRARY_AUTO) == 0)
        return new_workload(form, "workload", "library", form_scalar(form, "workload", value));
    EACH (Node, workload, library->children)
        g_ptr_array_add(names, (void *)workload->name);
    g_ptr_array_add(names, NULL);
    const char *nearest = text_nearest(value, (const char *const *)names->pdata);

    error_at(error, "--workload",
             "\"%s\" is neither a file nor a workload\nhint: %spgbench's own are tpcb-like, simple-update and "
             "select-only, and "
             "\"pgjoust describe library\" prints more.",
             value, nearest ? arena_printf(form->arena, "Did you mean \"%s\"? ", nearest) : "");
    return NULL;
}

/* Whether --sql names a folder, or several files. */
static bool names_suite(const Form *form)
{
    int files = 0;

    EACH (char, value, call_values(form->call, "sql"))
        files += form_is_file(form, value) + g_file_test(matrix_absolute(form->arena, value), G_FILE_TEST_IS_DIR);
    return files > 1;
}

static bool choose_workloads(const Form *form, GError **error)
{
    Node *workloads = form_container(form, NODE_MAP, "workload"), *suite = form_container(form, NODE_LIST, "sql");
    bool is_suite = names_suite(form);

    EACH (Pair, flag, form->call->given) {
        const char *value = flag->value, *name = NULL;
        Node *workload = NULL;

        if (strcmp(flag->name, "workload") == 0) {
            name = file_stem(form, value);
            workload = named_workload(form, value, error);
        } else if (strcmp(flag->name, "sql") == 0 && is_suite && form_is_file(form, value)) {
            name = suite->children->len ? NULL : PLAIN_SUITE;
            g_ptr_array_add(suite->children, form_sql(form, "sql", value));
            workload = new_workload(form, "sql", "statement", suite);
        } else if (strcmp(flag->name, "sql") == 0) {
            name = form_is_file(form, value) ? file_stem(form, value) : "sql";
            workload = new_workload(form, "sql", "statement", form_sql(form, "sql", value));
        } else if (strcmp(flag->name, "command") == 0) {
            name = g_ascii_isalnum(*value) ? arena_take(form->arena, g_strndup(value, MIN(strcspn(value, " "), 32)))
                                           : "command";
            workload = new_workload(form, "command", "command", form_scalar(form, "command", value));
        }
        if (name && !workload)
            return false;
        if (name)
            node_put(form->arena, workloads, form_unused_name(form, workloads, name), workload);
    }
    if (workloads->children->len)
        node_put(form->arena, form->document, "workloads", workloads);
    return true;
}

/* The document's workloads that are maps, or can be made so. */
static GPtrArray *all_workloads(const Form *form)
{
    GPtrArray *all = arena_list(form->arena);

    if (!node_get(form->document, "workloads"))
        form_put(form, "workloads.tpcb", "workload", "tpcb-like");
    library_make_map(form->arena, node_get(form->document, "workloads"));
    EACH (Node, workload, node_get(form->document, "workloads")->children) {
        if (workload->kind == NODE_SCALAR)
            node_wrap(form->arena, workload, "builtin");
        if (workload->kind == NODE_MAP)
            g_ptr_array_add(all, workload);
    }
    return all;
}

/* sysbench has no scale or protocol, and a command no protocol. */
static void put_in_workloads(const Form *form, const char *key, const Node *value)
{
    EACH (Node, workload, all_workloads(form)) {
        if (!(strcmp(key, "scale") == 0 && !matrix_driver(workload)->scale) &&
            !(strcmp(key, "protocol") == 0 && (!matrix_driver(workload)->scale || node_get(workload, "command"))))
            matrix_put(form->arena, workload, key, node_copy(form->arena, value));
    }
}

static Node *container_in(const Form *form, Node *workload, const char *key, NodeKind kind)
{
    Node *node = node_get(workload, key);

    if (node && node->kind == NODE_MAP && kind == NODE_LIST)
        node_wrap(form->arena, node, NULL);
    if (node && node->kind == kind)
        return node;
    return node_put(form->arena, workload, key, form_container(form, kind, "define"));
}

/* Returns the entries (Node) of the workload's sweep. */
static GPtrArray *sweep_without(const Form *form, Node *workload, const char *name)
{
    GPtrArray *entries = container_in(form, workload, "sweep", NODE_LIST)->children;

    for (guint i = entries->len; i-- > 0;) {
        if (node_get(entries->pdata[i], "over") && g_strcmp0(node_get(entries->pdata[i], "over")->text, name) == 0)
            g_ptr_array_remove_index(entries, i);
    }
    return entries;
}

bool form_sweep_setting(const Form *form, const char *name, const Node *values, GError **error)
{
    EACH (Node, workload, all_workloads(form)) {
        Node *entry = new_workload(form, "set", "over", form_scalar(form, "set", name));

        if (node_get(node_get(workload, "variables"), name) || strcmp(name, "scale") == 0)
            return error_at(error, "--set", "\"%s\" is also a variable or the scale\nhint: To vary that, use -D.",
                            name);
        if (node_get(workload, "library") && node_has_text(node_get(workload, "library"), LIBRARY_AUTO))
            return error_at(error, "--set", "a search for the worst case takes one value of %s", name);
        node_put(form->arena, entry, "values", node_copy(form->arena, values));
        g_ptr_array_add(sweep_without(form, workload, name), entry);
    }
    return true;
}

/* The first value is also put among the variables, so that the name is not taken for a setting's. */
static void define(const Form *form, Node *workload, const char *name, const Node *values)
{
    GPtrArray *entries = sweep_without(form, workload, name);
    Node *entry = new_workload(form, "define", "over", form_scalar(form, "define", name));

    const char *first = ((Node *)list_at(values->children, 0))->text;
    bool range = values->children->len == 1 && g_regex_match_simple("^" RANGE, first, G_REGEX_RAW, 0);
    g_auto(GStrv) ends = g_strsplit(first, "..", 2);

    node_put(form->arena, container_in(form, workload, "variables", NODE_MAP), name,
             form_scalar(form, "define", range ? ends[0] : first));
    if (range) {
        node_put(form->arena, entry, "from", form_scalar(form, "define", ends[0]));
        node_put(form->arena, entry, "to", form_scalar(form, "define", ends[1]));
    } else {
        node_put(form->arena, entry, "values", node_copy(form->arena, values));
    }
    if (range || values->children->len > 1)
        g_ptr_array_add(entries, entry);
    if (!entries->len)
        node_remove(workload, "sweep");
}

static bool put_variables(const Form *form, GError **error)
{
    GPtrArray *names = arena_list(form->arena);

    EACH (char, definition, call_values(form->call, "define")) {
        const char *name = arena_take(form->arena, g_strndup(definition, strcspn(definition, "=")));

        if (!g_regex_match_simple("^[\\w-]+=", definition, G_REGEX_RAW, 0))
            return error_at(error, "-D", "\"%s\" is not of the form NAME=VALUE or NAME=1,10,100", definition);
        if (g_regex_match_simple("^[\\w-]+=(?!" RANGE ")[-+\\d][-+\\d.e_]*\\.\\.[-+\\d.e_]*$", definition, G_REGEX_RAW,
                                 0))
            return error_at(error, "-D", "\"%s\" is no range of whole numbers from 0 on, such as %s=1..100000",
                            definition, name);
        if (!list_add_once(names, name))
            return error_at(error, "-D", "variable \"%s\" is given twice\nhint: Part its values with commas.", name);
        EACH (Node, workload, all_workloads(form))
            define(form, workload, name, form_split_values(form, "define", definition + strlen(name) + 1));
    }
    return true;
}

bool form_put_keys(const Form *form, GError **error)
{
    EACH (char, pair, call_values(form->call, "key")) {
        g_autofree char *key = g_strndup(pair, strcspn(pair, "=")), *head = g_strndup(key, strcspn(key, "."));

        if (!g_regex_match_simple("^[\\w.+-]+=.", pair, G_REGEX_RAW | G_REGEX_DOTALL, 0))
            return error_at(error, "--key", "\"%s\" is not of the form KEY=VALUE", pair);
        Node *value = node_parse(form->arena, pair + strlen(key) + 1, "--key", error);

        if (!value)
            return false;
        if (matrix_is_workload_key(head))
            put_in_workloads(form, key, value);
        else
            matrix_put(form->arena, form->document, key, value);
    }
    return true;
}

bool form_put_workloads(const Form *form, GError **error)
{
    const char *locale = call_flag(form->call, "locale");

    if (!choose_workloads(form, error))
        return false;
    if (!node_get(form->document, "workloads") && form->call->command->run == command_reach)
        form_put(form, "workloads", "workload", LIBRARY_AUTO);
    EACH (Flag, flag, form_given(form, FLAG_OF_WORKLOADS, "* sizes pgbench-option"))
        put_in_workloads(form, flag->key, form_value(form, flag));
    if (locale)
        put_in_workloads(form, "initdb", form_scalar(form, "locale", arena_printf(form->arena, "--locale=%s", locale)));
    return put_variables(form, error);
}
