#include "harness/matrix/edit.h"

#include <string.h>

#include "harness/base/files.h"
#include "harness/load/driver.h"
#include "harness/matrix/folder.h"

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

void matrix_put_number(Arena *arena, Node *document, const char *key, int number)
{
    matrix_put_text(arena, document, key, document->origin, arena_printf(arena, "%d", number));
}

void matrix_overlay(Arena *arena, Node *map, const Node *changes)
{
    EACH (Node, change, changes->children) {
        Node *old = node_get(map, change->name);

        if (change->kind == NODE_EMPTY)
            node_remove(map, change->name);
        else if (old && old->kind == NODE_MAP && change->kind == NODE_MAP)
            matrix_overlay(arena, old, change);
        else
            node_put(arena, map, change->name, change);
    }
}

void matrix_replace_variants(Arena *arena, Node *document, const VariantCopy *copies, int count)
{
    static const char *const dropped[] = {"reference", "tune", "ablate", "profile", "shares", "check", "explain"};
    const Node *old = node_get(document, "variants");
    Node *variants = node_new(arena, NODE_MAP, old ? old->origin : document->origin, NULL);
    const Node *first =
        old && old->kind == NODE_MAP && old->children->len ? list_at(old->children, 0) : node_copy(arena, variants);

    for (const VariantCopy *copy = copies; copy < copies + count; copy++) {
        const Node *own = copy->of ? node_get(old, copy->of) : NULL;
        Node *variant = node_put(arena, variants, copy->name, node_copy(arena, own ? own : first));

        if (variant->kind == NODE_EMPTY)
            variant->kind = NODE_MAP;
        if (copy->commit)
            matrix_put_text(arena, variant, "rev", document->origin, copy->commit);
    }
    node_put(arena, document, "variants", variants);
    for (size_t i = 0; i < G_N_ELEMENTS(dropped); i++)
        node_remove(document, dropped[i]);
}

static Node *keep_only(Node *map, const char *name)
{
    Node *kept = node_get(map, name);

    g_ptr_array_set_size(map->children, 0);
    g_ptr_array_add(map->children, kept);
    return kept;
}

void matrix_keep_workloads(Arena *arena, Node *document, const GPtrArray *names)
{
    Node *workloads = node_get(document, "workloads");
    GPtrArray *kept = arena_list(arena);

    EACH (char, name, names)
        g_ptr_array_add(kept, node_get(workloads, name));
    workloads->children = kept;
}

void matrix_keep_cell(Arena *arena, Node *document, const Experiment *experiment, const Cell *cell)
{
    const Workload *spec = experiment_workload(experiment, cell);
    Node *workload = keep_only(node_get(document, "workloads"), spec->family);

    keep_only(node_get(document, "hosts"), cell->host);
    matrix_put_number(arena, document, "clients", cell->clients);
    if (spec->query)
        matrix_put_text(arena, workload, "only", document->origin, spec->query);
    for (int i = 0; i < list_length(spec->own_values); i++)
        matrix_put_text(arena, list_at(node_get(workload, "sweep")->children, i), "values", document->origin,
                        ((Pair *)list_at(spec->own_values, i))->value);
    /* The defaults of these two depend on all of a host's cells, so they would change if they were left out. */
    if (cell->scale && spec->driver->scale)
        matrix_put_number(arena, workload, "scale", cell->scale);
    if (!pairs_get(experiment->matrix->settings, "max_connections"))
        matrix_put_text(arena, document, "settings.max_connections", document->origin,
                        pairs_get(experiment_settings(arena, experiment, cell, NULL), "max_connections"));
}

static bool pin_file(Arena *arena, Node *document, const Notifier *notifier, const InputFile *file, GError **error)
{
    g_autoptr(GBytes) now = g_file_test(file->path, G_FILE_TEST_IS_DIR)       ? folder_archive(file->path, NULL)
                            : g_file_test(file->path, G_FILE_TEST_IS_REGULAR) ? files_read(file->path, NULL)
                                                                              : NULL;
    g_autofree char *place =
        g_strndup(file->path, matrix_is_url(file->path) ? strcspn(file->path, "?#") : strlen(file->path));
    g_autofree char *name = g_path_get_basename(place);

    if (now && g_bytes_equal(now, file->content))
        return true;
    const char *copy = arena_take(arena, files_data_path(arena_printf(arena, "files/%.12s/%s", file->sha256, name)));

    if (!node_has_text(document, file->path))
        notify(notifier, NOTICE_WARNING,
               "%s is not as it was\nhint: The experiment had %s. Put that back before you run the matrix.", file->path,
               copy);
    else if (strcmp(copy, file->path) != 0)
        notify(notifier, NOTICE_EVENT, "%s is not as it was, so the matrix names a copy", file->path);
    node_replace_text(document, file->path, copy);
    return files_write(copy, g_bytes_get_data(file->content, NULL), g_bytes_get_size(file->content), 0666, error);
}

bool matrix_pin(const Experiment *experiment, const Notifier *notifier, GError **error)
{
    Node *document = experiment->matrix->document;

    node_remove(document, "small");
    if (experiment->matrix->reference)
        node_get(document, "reference")->text = ((Variant *)list_at(experiment->variants, 0))->commit;
    EACH (Variant, variant, experiment->variants) {
        Node *node = variant->spec->rev ? node_get(node_get(document, "variants"), variant->spec->name) : NULL;

        if (variant->commit && (node || !variant->spec->rev))
            matrix_put_text(experiment->arena, node ? node : document, node ? "rev" : "source.base", "",
                            variant->commit);
    }
    EACH (InputFile, file, experiment->matrix->files) {
        if (!pin_file(experiment->arena, document, notifier, file, error))
            return false;
    }
    return true;
}
