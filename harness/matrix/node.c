#include "harness/matrix/node.h"

#include <string.h>
#include <yaml.h>

Node *node_new(Arena *arena, NodeKind kind, const char *origin, const char *text)
{
    Node *node = ARENA_NEW(arena, Node, 1);

    *node = (Node){.origin = arena_copy(arena, origin),
                   .kind = kind,
                   .text = arena_copy(arena, text),
                   .children = arena_list(arena)};
    return node;
}

Node *node_copy(Arena *arena, const Node *node)
{
    Node *copy = node_new(arena, node->kind, node->origin, node->text);

    copy->name = node->name;
    copy->shorthand_of = node->shorthand_of;
    EACH (Node, child, node->children)
        g_ptr_array_add(copy->children, node_copy(arena, child));
    return copy;
}

Node *node_get(const Node *map, const char *name)
{
    return map && map->kind == NODE_MAP ? named_find(map->children, name) : NULL;
}

void node_remove(Node *map, const char *name)
{
    g_ptr_array_remove(map->children, node_get(map, name));
}

Node *node_put(Arena *arena, Node *map, const char *name, Node *child)
{
    Node *old = node_get(map, name);

    child->name = arena_copy(arena, name);
    if (!old) {
        g_ptr_array_add(map->children, child);
        return child;
    }
    *old = *child;
    return old;
}

void node_wrap(Arena *arena, Node *node, const char *name)
{
    Node *inner = ARENA_NEW(arena, Node, 1);

    *inner = *node;
    inner->name = name;
    inner->shorthand_of = node->shorthand_of ? node->shorthand_of : node->name;
    node->kind = name ? NODE_MAP : NODE_LIST;
    node->text = NULL;
    node->children = arena_list(arena);
    g_ptr_array_add(node->children, inner);
}

void node_replace_text(Node *root, const char *from, const char *to)
{
    if (g_strcmp0(root->text, from) == 0)
        root->text = to;
    EACH (Node, child, root->children)
        node_replace_text(child, from, to);
}

static int add_scalar(yaml_document_t *document, const char *text)
{
    bool needs_quotes = g_strv_contains((const char *const[]){"", "~", "null", "<<", NULL}, text);
    g_autofree char *valid = g_utf8_make_valid(text, -1);

    return yaml_document_add_scalar(document, NULL, (const yaml_char_t *)valid, -1,
                                    needs_quotes         ? YAML_SINGLE_QUOTED_SCALAR_STYLE
                                    : strchr(text, '\n') ? YAML_LITERAL_SCALAR_STYLE
                                                         : YAML_ANY_SCALAR_STYLE);
}

static int add_node(yaml_document_t *document, const Node *node)
{
    size_t width = 0;

    if (node->kind == NODE_SCALAR)
        return add_scalar(document, node->text);
    /* Short runs of plain values go on one line. */
    EACH (Node, child, node->children)
        width += child->text && !strpbrk(child->text, "\n'")
                     ? strlen(child->text) + (child->name ? strlen(child->name) : 0) + 2
                     : 100;
    int id;

    if (node->kind == NODE_LIST)
        id = yaml_document_add_sequence(document, NULL,
                                        width < 60 ? YAML_FLOW_SEQUENCE_STYLE : YAML_BLOCK_SEQUENCE_STYLE);
    else
        id = yaml_document_add_mapping(document, NULL, width < 60 ? YAML_FLOW_MAPPING_STYLE : YAML_BLOCK_MAPPING_STYLE);
    EACH (Node, child, node->children) {
        if (node->kind == NODE_LIST) {
            yaml_document_append_sequence_item(document, id, add_node(document, child));
        } else {
            int key = add_scalar(document, child->name);

            yaml_document_append_mapping_pair(document, id, key, add_node(document, child));
        }
    }
    return id;
}

static int append_output(void *text, unsigned char *data, size_t size)
{
    g_string_append_len(text, (const char *)data, (gssize)size);
    return 1;
}

char *node_to_yaml(const Node *root)
{
    return node_to_folded_yaml(root, -1);
}

char *node_to_folded_yaml(const Node *root, int width)
{
    GString *text = g_string_new(NULL);
    yaml_document_t document;
    yaml_emitter_t emitter;

    yaml_document_initialize(&document, NULL, NULL, NULL, 1, 1);
    add_node(&document, root);
    yaml_emitter_initialize(&emitter);
    yaml_emitter_set_output(&emitter, append_output, text);
    yaml_emitter_set_unicode(&emitter, 1);
    yaml_emitter_set_width(&emitter, width);
    yaml_emitter_dump(&emitter, &document); /* frees the document */
    yaml_emitter_close(&emitter);
    yaml_emitter_delete(&emitter);
    return g_string_free(text, FALSE);
}

bool node_has_text(const Node *node, const char *text)
{
    EACH (Node, child, node->children) {
        if (node_has_text(child, text))
            return true;
    }
    return g_strcmp0(node->text, text) == 0;
}
