/*
 * YAML to nodes. This works from libyaml's events, since its own loader reads a whole document before any limit could
 * apply, takes quadratic time over nesting and anchors, and knows no merge keys.
 */
#include "harness/matrix/node.h"

#include <string.h>
#include <yaml.h>

/* These count what aliases stand for too, so a small file can neither fill the memory nor take long. */
#define MAX_NODES 100000
#define MAX_TEXT (4 << 20)
#define MAX_DEPTH 16
#define MAX_ENTRIES 2000

typedef struct {
    Arena *arena;
    const char *yaml, *file;
    yaml_parser_t parser;
    yaml_event_t event;
    const char *origin; /* of the event */
    GHashTable *anchors;
    size_t nodes, text;
} Reader;

static bool explain_syntax(const Reader *reader, GError **error)
{
    const yaml_parser_t *parser = &reader->parser;
    size_t line = parser->problem_mark.line + 1;

    /* A bad character has only an offset. */
    for (size_t i = 0; parser->error == YAML_READER_ERROR && i < parser->problem_offset && reader->yaml[i]; i++)
        line += reader->yaml[i] == '\n';
    error_set(error, ERROR_INPUT, "%s:%zu: invalid YAML: %s", reader->file, line, parser->problem);
    if (parser->context)
        error_append(error, "\ndetail: That was %s that starts in line %zu.", parser->context,
                     parser->context_mark.line + 1);
    if (strstr(reader->yaml, "\n\t"))
        error_append(error, "\nhint: Indent with spaces; YAML does not allow tabs.");
    else if (strstr(reader->yaml, "\xc2\xa0"))
        error_append(error, "\nhint: The file has no-break spaces, as text from a web page may. Use plain ones.");
    return false;
}

static bool advance(Reader *reader, GError **error)
{
    size_t line = reader->event.start_mark.line;

    yaml_event_delete(&reader->event);
    if (!yaml_parser_parse(&reader->parser, &reader->event))
        return explain_syntax(reader, error);
    if (!reader->origin || reader->event.start_mark.line != line)
        reader->origin = arena_printf(reader->arena, "%s:%zu", reader->file, reader->event.start_mark.line + 1);
    return true;
}

static Node *make_node(Reader *reader, NodeKind kind, const char *origin, const char *text, int depth, GError **error)
{
    reader->text += text ? strlen(text) : 0;
    if (depth > MAX_DEPTH)
        error_at(error, reader->origin, "the matrix is nested more than %d deep", MAX_DEPTH);
    else if (++reader->nodes > MAX_NODES || reader->text > MAX_TEXT)
        error_at(error, reader->origin,
                 "the matrix is too large\ndetail: With aliases written out, the limits are %d values and %d MB.",
                 MAX_NODES, MAX_TEXT >> 20);
    else
        return node_new(reader->arena, kind, origin, text);
    return NULL;
}

/* Binding rewrites nodes, so no two places may share one. */
static Node *copy_node(Reader *reader, const Node *from, int depth, GError **error)
{
    Node *node = make_node(reader, from->kind, from->origin, from->text, depth, error);

    if (!node)
        return node;
    EACH (Node, child, from->children) {
        Node *copy = copy_node(reader, child, depth + 1, error);

        if (!copy)
            return NULL;
        copy->name = child->name;
        reader->text += child->name ? strlen(child->name) : 0;
        g_ptr_array_add(node->children, copy);
    }
    return node;
}

static Node *read_node(Reader *reader, int depth, GError **error);

static bool add_child(Node *node, Node *child, GError **error)
{
    g_ptr_array_add(node->children, child);
    return node->children->len <= MAX_ENTRIES ||
           error_at(error, node->origin, "a list or map has more than %d entries", MAX_ENTRIES);
}

/* Adds what "<<" stands for. Of two maps with one key, the first wins, and the map's own keys win over both. */
static bool merge(Node *map, GHashTable *keys, const Node *from, bool in_list, GError **error)
{
    if (from->kind != NODE_MAP && (from->kind != NODE_LIST || in_list))
        return error_at(error, from->origin, "\"<<\" takes a map, or a list of maps");
    EACH (Node, child, from->children) {
        if (from->kind == NODE_LIST) {
            if (!merge(map, keys, child, true, error))
                return false;
        } else if (!g_hash_table_contains(keys, child->name)) {
            g_hash_table_insert(keys, (void *)child->name, child);
            if (!add_child(map, child, error))
                return false;
        }
    }
    return true;
}

static bool read_pair(Reader *reader, Node *map, GHashTable *keys, GHashTable *written, int depth, GError **error)
{
    bool plain = reader->event.type == YAML_SCALAR_EVENT && reader->event.data.scalar.style == YAML_PLAIN_SCALAR_STYLE;
    Node *key = read_node(reader, depth, error), *earlier;
    Node *value = key && advance(reader, error) ? read_node(reader, depth, error) : NULL;

    if (!value)
        return false;
    if (key->kind != NODE_SCALAR)
        return error_at(error, key->origin, "a key must be a plain word");
    earlier = g_hash_table_lookup(written, key->text);
    if (earlier)
        return error_at(error, key->origin, "key \"%s\" is repeated\ndetail: It is also at %s.", key->text,
                        earlier->origin);
    g_hash_table_insert(written, (void *)key->text, key);
    value->origin = key->origin;
    value->name = key->text;
    if (plain && strcmp(key->text, "<<") == 0)
        return merge(map, keys, value, false, error);
    earlier = g_hash_table_lookup(keys, key->text);
    if (earlier) {
        *earlier = *value;
        return true;
    }
    g_hash_table_insert(keys, (void *)key->text, value);
    return add_child(map, value, error);
}

static bool read_item(Reader *reader, Node *list, int depth, GError **error)
{
    Node *item = read_node(reader, depth, error);

    return item && add_child(list, item, error);
}

static bool read_children(Reader *reader, Node *node, int depth, GError **error)
{
    g_autoptr(GHashTable) keys = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) written = g_hash_table_new(g_str_hash, g_str_equal);

    while (advance(reader, error)) {
        if (reader->event.type == YAML_MAPPING_END_EVENT || reader->event.type == YAML_SEQUENCE_END_EVENT)
            return true;
        if (node->kind == NODE_MAP && !read_pair(reader, node, keys, written, depth, error))
            break;
        if (node->kind == NODE_LIST && !read_item(reader, node, depth, error))
            break;
    }
    return false;
}

static Node *read_scalar(Reader *reader, int depth, GError **error)
{
    const char *text = (const char *)reader->event.data.scalar.value;
    bool empty =
        reader->event.data.scalar.plain_implicit && g_strv_contains((const char *const[]){"", "~", "null", NULL}, text);

    if (strlen(text) == reader->event.data.scalar.length)
        return make_node(reader, empty ? NODE_EMPTY : NODE_SCALAR, reader->origin, empty ? NULL : text, depth, error);
    error_at(error, reader->origin, "a value has a zero byte");
    return NULL;
}

static Node *read_alias(Reader *reader, int depth, GError **error)
{
    const char *name = (const char *)reader->event.data.alias.anchor;
    const Node *anchored = g_hash_table_lookup(reader->anchors, name);

    if (anchored)
        return copy_node(reader, anchored, depth, error);
    error_at(error, reader->origin, "alias *%s has no anchor before it\nhint: Put text that starts with * in quotes.",
             name);
    return NULL;
}

/* Starts at the node's first event, and ends at its last. */
static Node *read_node(Reader *reader, int depth, GError **error)
{
    const yaml_event_t *event = &reader->event;
    bool is_scalar = event->type == YAML_SCALAR_EVENT, is_map = event->type == YAML_MAPPING_START_EVENT;

    if (event->type == YAML_ALIAS_EVENT)
        return read_alias(reader, depth, error);

    const char *tag = (const char *)(is_scalar ? event->data.scalar.tag
                                     : is_map  ? event->data.mapping_start.tag
                                               : event->data.sequence_start.tag);
    char *anchor = arena_copy(reader->arena, (const char *)(is_scalar ? event->data.scalar.anchor
                                                            : is_map  ? event->data.mapping_start.anchor
                                                                      : event->data.sequence_start.anchor));

    if (tag && !g_str_has_prefix(tag, "tag:yaml.org,2002:")) {
        error_at(error, reader->origin, "unknown tag %s\nhint: Put text that starts with ! in quotes.", tag);
        return NULL;
    }
    Node *node = is_scalar ? read_scalar(reader, depth, error)
                           : make_node(reader, is_map ? NODE_MAP : NODE_LIST, reader->origin, NULL, depth, error);

    if (!node || (!is_scalar && !read_children(reader, node, depth + 1, error)))
        return NULL;
    if (!anchor)
        return node;

    /* A copy, since a map that merges this one may override its keys in place. */
    Node *anchored = copy_node(reader, node, depth, error);

    g_hash_table_insert(reader->anchors, anchor, anchored);
    return anchored ? node : NULL;
}

static Node *read_stream(Reader *reader, GError **error)
{
    Node *root = NULL;

    while (advance(reader, error)) {
        if (reader->event.type == YAML_STREAM_END_EVENT) {
            if (!root)
                error_set(error, ERROR_INPUT, "%s:1: the matrix is empty", reader->file);
            return root;
        }
        if (reader->event.type != YAML_DOCUMENT_START_EVENT)
            continue;

        const char *origin = reader->origin;
        Node *node = advance(reader, error) ? read_node(reader, 1, error) : NULL;

        if (!node)
            return NULL;
        if (root && node->kind != NODE_EMPTY) {
            error_at(error, origin, "a matrix is one YAML document, and this starts a second");
            return NULL;
        }
        if (node->kind != NODE_EMPTY)
            root = node;
    }
    return NULL;
}

Node *node_parse(Arena *arena, const char *yaml, const char *file, GError **error)
{
    g_autoptr(GHashTable) anchors = g_hash_table_new(g_str_hash, g_str_equal);
    Reader reader = {.arena = arena, .yaml = yaml, .file = file, .anchors = anchors};

    yaml_parser_initialize(&reader.parser);
    yaml_parser_set_input_string(&reader.parser, (const unsigned char *)yaml, strlen(yaml));

    Node *root = read_stream(&reader, error);

    yaml_event_delete(&reader.event);
    yaml_parser_delete(&reader.parser);
    return root;
}
