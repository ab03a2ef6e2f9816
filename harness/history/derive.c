/* Edits a copy of the bound document, in which every shorthand is spelt out and every path is absolute. */
#include "harness/history/derive.h"

#include <string.h>

#include "harness/load/driver.h"
#include "harness/matrix/matrix.h"

typedef struct {
    const Design *from;
    ExperimentKind kind;
    Arena *arena;
    Node *document;
} Copy;

static Copy start_copy(Arena *arena, const Design *from, ExperimentKind kind)
{
    return (Copy){from, kind, arena, node_copy(arena, from->matrix->document)};
}

static Design *finish_copy(const Copy *copy, GError **error)
{
    Design *design = ARENA_NEW(copy->arena, Design, 1);

    *design = (Design){copy->kind, matrix_bind(copy->arena, copy->document, "/", copy->from->matrix->files, error)};
    return design->matrix ? design : NULL;
}

static void put(const Copy *copy, Node *map, const char *key, const char *text)
{
    matrix_put_text(copy->arena, map, key, copy->document->origin, text);
}

static void put_number(const Copy *copy, Node *map, const char *key, int number)
{
    put(copy, map, key, arena_printf(copy->arena, "%d", number));
}

static Node *keep_only(Node *map, const char *name)
{
    Node *kept = node_get(map, name);

    g_ptr_array_set_size(map->children, 0);
    g_ptr_array_add(map->children, kept);
    return kept;
}

/* A scale and max_connections follow from all of a host's cells, and must stay as they were with one. */
static void narrow(const Copy *copy, const Experiment *measured, const Cell *cell)
{
    const Workload *spec = named_find(copy->from->matrix->workloads, cell->workload);
    const char *name = arena_take(copy->arena, g_strndup(spec->name, strcspn(spec->name, " ")));
    Node *workload = keep_only(node_get(copy->document, "workloads"), name);

    keep_only(node_get(copy->document, "hosts"), cell->host);
    put_number(copy, copy->document, "clients", cell->clients);
    if (spec->sweep.over)
        put(copy, workload, "sweep.values", spec->name + strlen(name) + strlen(spec->sweep.over) + strlen(" ="));
    if (cell->scale && spec->driver->scale)
        put_number(copy, workload, "scale", cell->scale);
    if (!pairs_get(copy->from->matrix->settings, "max_connections"))
        put(copy, copy->document, "settings.max_connections",
            pairs_get(experiment_settings(copy->arena, measured, cell, NULL), "max_connections"));
}

static void put_sides(const Copy *copy, const Side *sides, int n_sides)
{
    const Node *old = node_get(copy->document, "variants");
    Node *variants = node_new(copy->arena, NODE_MAP, old->origin, NULL);

    for (const Side *side = sides; side < sides + n_sides; side++) {
        const Node *own = node_get(old, side->variant); /* the reference has none */
        Node *variant = node_copy(copy->arena, own ? own : list_at(old->children, 0));

        variant->kind = NODE_MAP;
        if (side->commit)
            put(copy, variant, "rev", side->commit);
        node_put(copy->arena, variants, side->name, variant);
    }
    node_put(copy->arena, copy->document, "variants", variants);
}

Design *derive_rematch(Arena *arena, const Design *from, const Rematch *rematch, GError **error)
{
    static const char *const dropped[] = {"reference", "ablate", "profile", "shares", "check", "tune", "blocks"};
    Copy copy = start_copy(arena, from, rematch->kind);
    const Blocks *blocks = &rematch->blocks;

    for (size_t i = 0; i < G_N_ELEMENTS(dropped); i++)
        node_remove(copy.document, dropped[i]);
    if (from->kind != rematch->kind)
        put(&copy, copy.document, "name",
            arena_printf(copy.arena, "%s-%s", from->matrix->name, kind_names[rematch->kind]));
    put_number(&copy, copy.document, "seed", from->matrix->seed % G_MAXINT + 1);
    put_number(&copy, copy.document, blocks->max ? "blocks.max" : "blocks.count", MAX(blocks->max, blocks->count));
    if (blocks->threshold > 0)
        put(&copy, copy.document, "blocks.threshold", arena_printf(copy.arena, "%.4f%%", 100 * blocks->threshold));
    put_sides(&copy, rematch->sides, rematch->n_sides);
    if (rematch->cell)
        narrow(&copy, rematch->measured, rematch->cell);
    return finish_copy(&copy, error);
}

Design *derive_without(Arena *arena, const Design *from, const char *variant, GError **error)
{
    Copy copy = start_copy(arena, from, from->kind);

    node_remove(node_get(copy.document, "variants"), variant);
    return finish_copy(&copy, error);
}

const Cell *derive_find_cell(const Experiment *experiment, const Cell *like)
{
    EACH (Cell, cell, experiment->cells) {
        if (strcmp(cell->host, like->host) == 0 && strcmp(cell->workload, like->workload) == 0 &&
            cell->clients == like->clients)
            return cell;
    }
    return NULL;
}
