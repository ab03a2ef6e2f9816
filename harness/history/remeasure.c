#include "harness/history/remeasure.h"

#include "harness/matrix/matrix.h"

static Design *bind_copy(Arena *arena, const Design *from, ExperimentKind kind, Node *document, GError **error)
{
    Design *design = ARENA_NEW(arena, Design, 1);

    *design = (Design){kind, .matrix = matrix_bind(arena, document, "/", from->matrix->files, error)};
    return design->matrix ? design : NULL;
}

Design *remeasure_design(Arena *arena, const Design *from, const Remeasure *what, GError **error)
{
    Node *document = node_copy(arena, from->matrix->document);
    const Blocks *blocks = &what->blocks;

    g_assert(what->n_variants >= 2 && (what->measured || !what->cell));
    if (from->kind != what->kind)
        matrix_put_text(arena, document, "name", document->origin,
                        arena_printf(arena, "%s-%s", from->matrix->name, kind_names[what->kind]));
    matrix_put_number(arena, document, "seed", from->matrix->seed % G_MAXINT + 1);
    node_remove(document, "blocks");
    matrix_put_number(arena, document, blocks->max ? "blocks.max" : "blocks.count", MAX(blocks->max, blocks->count));
    if (blocks->threshold > 0)
        matrix_put_text(arena, document, "blocks.threshold", document->origin,
                        arena_printf(arena, "%.4f%%", 100 * blocks->threshold));
    matrix_replace_variants(arena, document, what->variants, what->n_variants);
    if (what->cell)
        matrix_keep_cell(arena, document, what->measured, what->cell);
    return bind_copy(arena, from, what->kind, document, error);
}

Design *remeasure_without(Arena *arena, const Design *from, const char *variant, GError **error)
{
    Node *document = node_copy(arena, from->matrix->document);

    node_remove(node_get(document, "variants"), variant);
    return bind_copy(arena, from, from->kind, document, error);
}
