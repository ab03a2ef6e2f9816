/* A libFuzzer target for matrices, and for the names of a series. tools/fuzz runs it. */
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "harness/matrix/matrix.h"
#include "harness/matrix/series.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* The fuzzer must not have files read or addresses fetched. */
static void drop_files(Node *node)
{
    for (const char *const *key = (const char *const[]){"patches", "script", "scripts", "setup", "background", NULL};
         *key; key++)
        node_remove(node, *key);
    EACH (Node, child, node->children)
        drop_files(child);
}

/* A matrix that is accepted must be accepted again, unchanged, from what is stored of it. */
static void try_matrix(Arena *arena, const char *text)
{
    g_autoptr(GError) error = NULL;
    Node *document = node_parse(arena, text, "fuzz", &error);

    if (!document || document->kind != NODE_MAP)
        return;
    drop_files(document);
    if (!matrix_bind(arena, document, "/", NULL, &error))
        return;

    g_autofree char *stored = node_to_yaml(document);
    Node *again = node_parse(arena, stored, "stored", NULL);

    if (!again || !matrix_bind(arena, again, "/", NULL, NULL) ||
        strcmp(stored, arena_take(arena, node_to_yaml(again))) != 0)
        abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autoptr(Arena) arena = arena_new();
    g_autoptr(GBytes) bytes = g_bytes_new(data, size);
    const GPtrArray *names = series_read_quilt(arena, "fuzz", bytes, NULL);
    const char *note = NULL;

    if (names)
        series_choose(arena, "fuzz", names, &note, NULL);
    try_matrix(arena, arena_take(arena, g_strndup(size ? (const char *)data : "", size)));
    return 0;
}
