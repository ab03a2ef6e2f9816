#include "harness/matrix/library.h"

#include <string.h>

#include "harness/matrix/bind.h"
#include "harness/matrix/edit.h"

/* The files of matrices/library, one after another. */
extern const char library_yaml[];

char *library_text(void)
{
    return g_strdup(library_yaml);
}

Node *library_read(Arena *arena)
{
    Node *library = node_parse(arena, library_yaml, "library", NULL);

    g_assert(library);
    for (guint i = library->children->len; i-- > 0;) {
        if (g_str_has_prefix(((Node *)library->children->pdata[i])->name, "x-"))
            g_ptr_array_remove_index(library->children, i);
    }
    return library;
}

static bool says_what_to_run(const Node *workload)
{
    for (const char *const *key =
             (const char *const[]){"builtin", "script", "scripts", "sysbench", "statement", "command", NULL};
         *key; key++) {
        if (node_get(workload, *key))
            return true;
    }
    return false;
}

/* The name that a workload gives, if it may be the library's: as its value, its "library" or "builtin", or its own
 * name. */
static const char *name_in(const Node *workload)
{
    const Node *builtin = node_get(workload, "builtin"), *library = node_get(workload, "library");

    if (library)
        return says_what_to_run(workload) ? NULL : library->text;
    return workload->text               ? workload->text
           : builtin                    ? builtin->text
           : says_what_to_run(workload) ? NULL
                                        : workload->name;
}

static Node *spell_out(Arena *arena, const Node *model, const Node *own)
{
    Node *workload = node_copy(arena, model), *changes = node_copy(arena, own);

    node_remove(changes, "builtin");
    matrix_put_text(arena, changes->kind == NODE_MAP ? changes : workload, "library", own->origin, model->name);
    matrix_overlay(arena, workload, changes);
    workload->origin = own->origin;
    return workload;
}

void library_make_map(Arena *arena, Node *workloads)
{
    if (workloads->kind == NODE_SCALAR)
        node_wrap(arena, workloads, NULL);
    EACH (Node, item, workloads->kind == NODE_LIST ? workloads->children : NULL) {
        if (!item->text)
            return;
    }
    EACH (Node, item, workloads->kind == NODE_LIST ? workloads->children : NULL)
        item->name = item->text;
    workloads->kind = workloads->children->len ? NODE_MAP : workloads->kind;
}

bool library_expand(Arena *arena, Node *document, const Node **picks, GError **error)
{
    Node *workloads = node_get(document, "workloads"), *library = NULL;

    const Node *said = workloads ? node_copy(arena, workloads) : NULL;

    if (workloads)
        library_make_map(arena, workloads);
    if (!workloads || workloads->kind != NODE_MAP)
        return true;
    GPtrArray *given = workloads->children;

    workloads->children = arena_list(arena);
    EACH (Node, own, given) {
        const char *name = name_in(own);
        bool automatic = g_strcmp0(name, LIBRARY_AUTO) == 0, all = automatic || g_strcmp0(name, LIBRARY_ALL) == 0;

        library = library || !name ? library : library_read(arena);
        const Node *model = name ? node_get(library, name) : NULL;

        if (automatic && given->len > 1)
            return error_at(error, own->origin, "\"auto\" picks the workloads, so it goes with no other");
        if (name && !all && !model && node_get(own, "library"))
            return unknown_name(error, own->origin, "workload", name, library->children);
        *picks = automatic ? said : NULL;
        EACH (Node, each, all ? library->children : NULL)
            node_put(arena, workloads, each->name, spell_out(arena, each, own));
        if (!all)
            node_put(arena, workloads, own->name, model ? spell_out(arena, model, own) : own);
    }
    return true;
}
