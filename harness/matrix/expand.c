/* Keys that stand for more variants or workloads: ablate, reference, sweep and small. */
#include "harness/matrix/bind.h"

#include <string.h>

#include "harness/base/units.h"
#include "harness/load/driver.h"
#include "harness/matrix/matrix.h"

#define MAX_PARTS 20

static bool add_part(Arena *arena, Matrix *matrix, int part, bool alone, GError **error)
{
    VariantSpec *variant = ARENA_NEW(arena, VariantSpec, 1);

    *variant = *matrix->series;
    variant->name = arena_printf(arena, alone ? "only-%d" : "without-%d", part);
    variant->part = part;
    variant->alone = alone;
    variant->patches = arena_list(arena);
    for (int i = 0; i < list_length(matrix->series->patches); i++) {
        if ((i + 1 == part) == alone)
            g_ptr_array_add(variant->patches, list_at(matrix->series->patches, i));
    }
    if (named_find(matrix->variants, variant->name))
        return error_at(error, variant->origin, "ablation needs the variant name \"%s\" for itself", variant->name);
    g_ptr_array_add(matrix->variants, variant);
    return true;
}

bool expand_ablation(const Binder *binder, Matrix *matrix, GError **error)
{
    if (!matrix->ablate)
        return true;
    const VariantSpec *base = list_at(matrix->variants, 0);
    const VariantSpec *series = matrix->series = list_at(matrix->variants, list_length(matrix->variants) - 1);
    g_autofree char *ours = pairs_format(series->settings, " "), *theirs = pairs_format(base->settings, " ");
    int parts = list_length(series->patches);

    if (parts < 2 || parts > MAX_PARTS)
        return error_at(error, series->origin,
                        "ablation needs from 2 to %d patch files in the last variant, and \"%s\" has %d\nhint: Give "
                        "each part as a file of its own; git mailsplit cuts up an mbox.",
                        MAX_PARTS, series->name, parts);
    if (!binder->stored &&
        (base->patches->len || g_strcmp0(base->rev, series->rev) != 0 || strcmp(ours, theirs) != 0 ||
         series->constants->len || base->constants->len || !build_options_equal(&base->build, &series->build)))
        return error_at(error, series->origin, "ablation needs \"%s\" to be \"%s\" plus patches, and nothing else",
                        series->name, base->name);
    for (int part = 1; part <= parts; part++) {
        /* Of two parts, one left out is the other alone. */
        if (!add_part(binder->arena, matrix, part, true, error) ||
            (parts > 2 && !add_part(binder->arena, matrix, part, false, error)))
            return false;
    }
    return true;
}

bool expand_reference(const Binder *binder, Matrix *matrix, GError **error)
{
    if (!matrix->reference)
        return true;
    VariantSpec *variant = ARENA_NEW(binder->arena, VariantSpec, 1);

    *variant = *(VariantSpec *)list_at(matrix->variants, 0);
    variant->origin = node_get(matrix->document, "reference")->origin;
    variant->name = "reference";
    variant->rev = matrix->reference;
    if (named_find(matrix->variants, variant->name))
        return error_at(error, variant->origin, "the reference needs the variant name \"reference\" for itself");
    if (matrix->ablate && !binder->stored)
        return error_at(error, variant->origin, "an ablation takes no reference");
    g_ptr_array_insert(matrix->variants, 0, variant);
    return true;
}

static bool add_swept(const Binder *binder, const Workload *workload, const char *value, GPtrArray *list,
                      GError **error)
{
    const Sweep *sweep = &workload->sweep;
    Workload *copy = ARENA_NEW(binder->arena, Workload, 1);
    gint64 scale;

    *copy = *workload;
    copy->name = arena_printf(binder->arena, "%s %s=%s", workload->name, sweep->over, value);
    if (named_find(list, copy->name))
        return error_at(error, sweep->origin, "value %s of the sweep is repeated", value);
    g_ptr_array_add(list, copy);
    if (strcmp(sweep->over, "scale") == 0) {
        if (!parse_integer(value, &scale) || scale < 1 || scale > 1000000)
            return error_at(error, sweep->origin, "a scale must be a whole number from 1 to 1000000, not \"%s\"",
                            value);
        copy->scale = (int)scale;
        return true;
    }
    copy->settings = arena_list(binder->arena);
    pairs_set(binder->arena, copy->settings, sweep->over, value);
    ((Pair *)list_at(copy->settings, 0))->origin = sweep->origin;
    if (!check_settings(binder, copy->settings, error))
        return false;
    EACH (Pair, pair, workload->settings) {
        if (!pairs_get(copy->settings, pair->name))
            g_ptr_array_add(copy->settings, pair);
    }
    return true;
}

bool expand_sweeps(const Binder *binder, Matrix *matrix, GError **error)
{
    GPtrArray *expanded = arena_list(binder->arena);

    EACH (Workload, workload, matrix->workloads) {
        const Sweep *sweep = &workload->sweep;

        if (!sweep->over != !sweep->values->len)
            return error_at(error, sweep->origin, "a sweep needs both \"over\" and \"values\"");
        if (!binder->stored && sweep->over && !workload->driver->scale && strcmp(sweep->over, "scale") == 0)
            return error_at(error, sweep->origin, "%s has no scale to sweep", workload->driver->name);
        if (!sweep->over)
            g_ptr_array_add(expanded, workload);
        EACH (char, value, sweep->values) {
            if (!add_swept(binder, workload, value, expanded, error))
                return false;
        }
    }
    matrix->workloads = expanded;
    return true;
}

/* Maps are merged key by key. Anything else replaces, and a key with no value removes. */
static void overlay(Arena *arena, Node *map, const Node *changes)
{
    EACH (Node, change, changes->children) {
        Node *old = node_get(map, change->name);

        if (change->kind == NODE_EMPTY)
            node_remove(map, change->name);
        else if (old && old->kind == NODE_MAP && change->kind == NODE_MAP)
            overlay(arena, old, change);
        else
            node_put(arena, map, change->name, change);
    }
}

bool matrix_shrink(Arena *arena, Node *document, GError **error)
{
    const Node *small = node_get(document, "small");

    if (!small || small->kind != NODE_MAP)
        return error_at(error, small ? small->origin : document->origin,
                        "the matrix has no small size\nhint: Add a map \"small\" with the keys that change.");
    overlay(arena, document, small);
    return true;
}
