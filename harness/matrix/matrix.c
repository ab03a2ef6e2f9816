#include "harness/matrix/matrix.h"

#include <string.h>

#include "harness/base/files.h"
#include "harness/matrix/bind.h"

Node *matrix_read(Arena *arena, const char *path, GError **error)
{
    g_autofree char *yaml = files_read_text(path, error), *name = g_path_get_basename(path);
    Node *document = yaml ? node_parse(arena, yaml, path, error) : NULL;
    char *dot = strrchr(name, '.');

    if (document && document->kind != NODE_MAP) {
        error_at(error, document->origin,
                 "this is not a matrix\ndetail: A matrix is a YAML map with \"source\" and \"variants\".");
        return NULL;
    }
    if (dot && dot != name)
        *dot = '\0';
    if (document && !node_get(document, "name")) {
        matrix_put_text(arena, document, "name", document->origin, name);
        g_ptr_array_insert(document->children, 0,
                           g_ptr_array_steal_index(document->children, document->children->len - 1));
    }
    return document;
}

Node *matrix_put(Arena *arena, Node *document, const char *key, Node *value)
{
    const char *dot = strchr(key, '.');

    if (!dot)
        return node_put(arena, document, key, value);

    g_autofree char *head = g_strndup(key, (gsize)(dot - key));
    Node *child = node_get(document, head);

    if (child && child->kind == NODE_SCALAR && strcmp(head, "source") == 0)
        node_wrap(arena, child, "repo");
    if (!child || child->kind != NODE_MAP)
        child = node_put(arena, document, head, node_new(arena, NODE_MAP, value->origin, NULL));
    return matrix_put(arena, child, dot + 1, value);
}

void matrix_put_text(Arena *arena, Node *document, const char *key, const char *origin, const char *text)
{
    matrix_put(arena, document, key, node_new(arena, NODE_SCALAR, origin, text));
}

Matrix *matrix_bind(Arena *arena, Node *document, const char *folder, const GPtrArray *known, GError **error)
{
    Matrix *matrix = ARENA_NEW(arena, Matrix, 1);
    Binder binder = {arena, folder, known, arena_list(arena)};

    matrix->document = document;
    matrix->files = binder.files;
    return bind_section(&binder, &matrix_section, document, matrix, error) && check_matrix(arena, matrix, error)
               ? matrix
               : NULL;
}

bool matrix_is_url(const char *repo)
{
    return g_regex_match_simple("^([a-z+]+://|[^/@:]+@[^/:]+:)", repo, 0, 0);
}
