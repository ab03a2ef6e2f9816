/* A YAML document as a tree whose nodes know where they were written. Everything lives in the caller's arena. */
#pragma once

#include "harness/base/error.h"
#include "harness/model/matrix.h"

typedef enum { NODE_EMPTY, NODE_SCALAR, NODE_LIST, NODE_MAP } NodeKind;

struct Node {
    const char *origin;
    const char *name; /* its key, if its parent is a map */
    NodeKind kind;
    const char *text;
    GPtrArray *children;      /* Node */
    const char *shorthand_of; /* the key that the user wrote it under, if node_wrap() has moved it since */
};

Node *node_new(Arena *arena, NodeKind kind, const char *origin, const char *text);

/* With all that is below it. */
Node *node_copy(Arena *arena, const Node *node);

#define MAX_YAML_SIZE (1 << 20)

/* `file` is for origins. Aliases are copied and merge keys are resolved. A repeated key is an error. */
Node *node_parse(Arena *arena, const char *yaml, const char *file, GError **error);

/* For the caller to free. */
char *node_to_yaml(const Node *root);

/* The same, with long texts folded at the first space after so many columns. */
char *node_to_folded_yaml(const Node *root, int width);

/* The child with this key, or NULL. */
Node *node_get(const Node *map, const char *name);

/* Replaces or adds a map's child. */
Node *node_put(Arena *arena, Node *map, const char *name, Node *child);
void node_remove(Node *map, const char *name);

/* Turns a node into a map or a list with its old self as the only child. `name` is NULL for a list. */
void node_wrap(Arena *arena, Node *node, const char *name);

/* Gives every scalar that says `from` the text `to`. */
void node_replace_text(Node *root, const char *from, const char *to);

/* Whether it, or any scalar below it, says this. */
bool node_has_text(const Node *node, const char *text);
