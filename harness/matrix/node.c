#include "harness/matrix/node.h"

#include <string.h>
#include <yaml.h>

/* Aliases are copied, so a small file could otherwise fill the memory, or never end. */
#define MAX_NODES 100000
#define MAX_DEPTH 16

Node *node_new(Arena *arena, NodeKind kind, const char *origin, const char *text)
{
    Node *node = ARENA_NEW(arena, Node, 1);

    *node = (Node){arena_copy(arena, origin), NULL, kind, arena_copy(arena, text), arena_list(arena)};
    return node;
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

typedef struct {
    Arena *arena;
    yaml_document_t *document;
    const char *file;
    int count;
} Reader;

static Node *convert(Reader *reader, int id, int depth, GError **error);

static bool convert_pairs(Reader *reader, const yaml_node_t *from, Node *map, int depth, GError **error)
{
    for (yaml_node_pair_t *pair = from->data.mapping.pairs.start; pair < from->data.mapping.pairs.top; pair++) {
        Node *key = convert(reader, pair->key, depth, error), *earlier;
        Node *value = key ? convert(reader, pair->value, depth, error) : NULL;

        if (!value)
            return false;
        if (key->kind != NODE_SCALAR)
            return error_at(error, key->origin, "a key must be a plain word");
        if ((earlier = node_get(map, key->text)))
            return error_at(error, key->origin, "key \"%s\" is repeated\ndetail: It is also at %s.", key->text,
                            earlier->origin);
        value->origin = key->origin;
        node_put(reader->arena, map, key->text, value);
    }
    return true;
}

static Node *convert(Reader *reader, int id, int depth, GError **error)
{
    const yaml_node_t *from = yaml_document_get_node(reader->document, id);
    g_autofree char *origin = g_strdup_printf("%s:%zu", reader->file, from->start_mark.line + 1);

    if (++reader->count > MAX_NODES || ++depth > MAX_DEPTH) {
        error_at(error, origin, "the matrix is too large or too deeply nested");
        return NULL;
    }
    if (from->type == YAML_SCALAR_NODE) {
        const char *text = (const char *)from->data.scalar.value;
        bool empty = from->data.scalar.style == YAML_PLAIN_SCALAR_STYLE &&
                     g_strv_contains((const char *const[]){"", "~", "null", NULL}, text);

        return node_new(reader->arena, empty ? NODE_EMPTY : NODE_SCALAR, origin, empty ? NULL : text);
    }

    Node *node = node_new(reader->arena, from->type == YAML_MAPPING_NODE ? NODE_MAP : NODE_LIST, origin, NULL);

    if (node->kind == NODE_MAP)
        return convert_pairs(reader, from, node, depth, error) ? node : NULL;
    for (yaml_node_item_t *item = from->data.sequence.items.start; item < from->data.sequence.items.top; item++) {
        Node *child = convert(reader, *item, depth, error);

        if (!child)
            return NULL;
        g_ptr_array_add(node->children, child);
    }
    return node;
}

static bool load(yaml_parser_t *parser, yaml_document_t *document, const char *yaml, const char *file, GError **error)
{
    if (yaml_parser_load(parser, document))
        return true;
    error_set(error, ERROR_INPUT, "%s:%zu: invalid YAML: %s", file, parser->problem_mark.line + 1, parser->problem);
    if (parser->context)
        error_append(error, "\ndetail: That was %s that starts in line %zu.", parser->context,
                     parser->context_mark.line + 1);
    if (strstr(yaml, "\n\t"))
        error_append(error, "\nhint: Indent with spaces; YAML does not allow tabs.");
    return false;
}

Node *node_parse(Arena *arena, const char *yaml, const char *file, GError **error)
{
    yaml_parser_t parser;
    yaml_document_t document;
    Node *root = NULL;

    yaml_parser_initialize(&parser);
    yaml_parser_set_input_string(&parser, (const unsigned char *)yaml, strlen(yaml));
    for (bool more = true; more;) {
        if (!load(&parser, &document, yaml, file, error)) {
            root = NULL;
            break;
        }
        more = yaml_document_get_root_node(&document) != NULL;
        if (more && root) {
            more = error_set(error, ERROR_INPUT, "%s:%zu: a matrix is one YAML document, and this starts a second",
                             file, document.start_mark.line + 1);
            root = NULL;
        } else if (more) {
            root = convert(&(Reader){arena, &document, file, 0}, 1, 0, error);
            more = root != NULL;
        } else if (!root) {
            error_set(error, ERROR_INPUT, "%s:1: the matrix is empty", file);
        }
        yaml_document_delete(&document);
    }
    yaml_parser_delete(&parser);
    return root;
}

static int add_scalar(yaml_document_t *document, const char *text)
{
    bool reads_as_empty = g_strv_contains((const char *const[]){"", "~", "null", NULL}, text);
    g_autofree char *valid = g_utf8_make_valid(text, -1);

    return yaml_document_add_scalar(document, NULL, (const yaml_char_t *)valid, -1,
                                    reads_as_empty ? YAML_SINGLE_QUOTED_SCALAR_STYLE : YAML_ANY_SCALAR_STYLE);
}

static int add_node(yaml_document_t *document, const Node *node)
{
    size_t width = 0;

    if (node->kind == NODE_SCALAR)
        return add_scalar(document, node->text);
    /* Short runs of plain values go on one line. */
    EACH (Node, child, node->children)
        width += child->text ? strlen(child->text) + (child->name ? strlen(child->name) : 0) + 2 : 100;
    int id = node->kind == NODE_LIST
                 ? yaml_document_add_sequence(document, NULL,
                                              width < 60 ? YAML_FLOW_SEQUENCE_STYLE : YAML_BLOCK_SEQUENCE_STYLE)
                 : yaml_document_add_mapping(document, NULL,
                                             width < 60 ? YAML_FLOW_MAPPING_STYLE : YAML_BLOCK_MAPPING_STYLE);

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
    GString *text = g_string_new(NULL);
    yaml_document_t document;
    yaml_emitter_t emitter;

    yaml_document_initialize(&document, NULL, NULL, NULL, 1, 1);
    add_node(&document, root);
    yaml_emitter_initialize(&emitter);
    yaml_emitter_set_output(&emitter, append_output, text);
    yaml_emitter_set_unicode(&emitter, 1);
    yaml_emitter_set_width(&emitter, -1);
    yaml_emitter_dump(&emitter, &document); /* frees the document */
    yaml_emitter_close(&emitter);
    yaml_emitter_delete(&emitter);
    return g_string_free(text, FALSE);
}
