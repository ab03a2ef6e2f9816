#include "harness/matrix/shorten.h"

#include <string.h>

#include "harness/matrix/fields.h"
#include "harness/matrix/library.h"
#include "harness/matrix/variables.h"

static bool nodes_equal(const Node *a, const Node *b)
{
    bool equal = a->kind == b->kind && g_strcmp0(a->text, b->text) == 0 && a->children->len == b->children->len;

    for (int i = 0; equal && i < list_length(a->children); i++) {
        const Node *first = list_at(a->children, i), *second = list_at(b->children, i);

        equal = g_strcmp0(first->name, second->name) == 0 && nodes_equal(first, second);
    }
    return equal;
}

static void become(Node *node, const Node *inner)
{
    const char *name = node->name;

    *node = *inner;
    node->name = name;
}

static void shorten(Arena *arena, const Section *section, Node *map)
{
    for (const FieldSpec *field = section->fields; field->name; field++) {
        Node *node = node_get(map, field->name);

        if (node && field->type == FIELD_SECTION)
            shorten(arena, field->section, node);
        EACH (Node, item, node && field->section && field->type != FIELD_SECTION ? node->children : NULL)
            shorten(arena, field->section, item);
        if (node && node->kind == NODE_LIST && node->children->len == 1 && strcmp(field->name, "scripts") != 0)
            become(node, list_at(node->children, 0));
        bool empty = node && field->type == FIELD_SECTION && node->kind == NODE_MAP && !node->children->len;

        if (empty || (node && field->fallback && nodes_equal(node, node_parse(arena, field->fallback, "", NULL))))
            node_remove(map, field->name);
    }
    const Node *only = section->shorthand && map->children->len == 1 ? node_get(map, section->shorthand) : NULL;

    if (only)
        become(map, only);
}

static const Section *workload_section(void)
{
    const FieldSpec *field = matrix_section.fields;

    while (strcmp(field->name, "workloads") != 0)
        field++;
    return field->section;
}

/* Leaves only what differs from the library's workload, unless the library has since changed what that runs. */
static void fold_into_name(Arena *arena, Node *workload)
{
    Node *model = node_get(library_read(arena), node_get(workload, "library")->text);
    Node *rest = node_copy(arena, workload);

    if (!model)
        return;
    shorten(arena, workload_section(), model);
    if (model->text)
        node_wrap(arena, model, "builtin");
    EACH (Node, key, model->children) {
        const Node *own = node_get(rest, key->name);

        if (!own && strcmp(key->name, "variables") != 0)
            return;
        if (own && nodes_equal(own, key))
            node_remove(rest, key->name);
    }
    if (!node_get(rest, "statement") && !node_get(rest, "command") && !node_get(rest, "builtin"))
        become(workload, rest->children->len == 1 ? list_at(rest->children, 0) : rest);
}

void matrix_shorten(Arena *arena, const Matrix *matrix, Node *document)
{
    EACH (Workload, workload, matrix->workloads) {
        Node *node = node_get(node_get(document, "workloads"), workload->family),
             *variables = node_get(node, "variables");

        EACH (Pair, value, variables ? workload->own_values : NULL) {
            if (variables_in_workload(workload, value->name) && strcmp(value->name, "scale") != 0)
                node_remove(variables, value->name);
        }
        if (variables && !variables->children->len)
            node_remove(node, "variables");
    }
    shorten(arena, &matrix_section, document);
    EACH (Node, workload, node_get(document, "workloads") ? node_get(document, "workloads")->children : NULL) {
        if (node_get(workload, "library"))
            fold_into_name(arena, workload);
    }
}

bool matrix_is_workload_key(const char *key)
{
    const FieldSpec *field = workload_section()->fields;

    while (field->name && strcmp(field->name, key) != 0)
        field++;
    return field->name && strcmp(key, "settings") != 0 && strcmp(key, "releases") != 0;
}
