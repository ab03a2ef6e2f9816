/* Keys that stand for more variants or workloads: ablate, reference, sweep, source.commitfest and small. */
#include "harness/matrix/bind.h"

#include <string.h>

#include "harness/base/units.h"
#include "harness/load/driver.h"
#include "harness/matrix/edit.h"
#include "harness/matrix/matrix.h"
#include "harness/matrix/variables.h"

#define MAX_PARTS 20
#define MAX_WORKLOADS 1000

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
    const VariantSpec *series = matrix->series = list_last(matrix->variants);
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

/* A copy of the list in which this name has this value, and comes first. */
static GPtrArray *with_pair(Arena *arena, const GPtrArray *pairs, const VariedValues *varied, const char *value)
{
    GPtrArray *copy = arena_list(arena);

    pairs_set(arena, copy, varied->over, value);
    ((Pair *)list_at(copy, 0))->origin = varied->origin;
    EACH (Pair, pair, pairs) {
        if (g_ascii_strcasecmp(pair->name, varied->over) != 0)
            g_ptr_array_add(copy, pair);
    }
    return copy;
}

static bool set_value(const Binder *binder, Workload *workload, const VariedValues *varied, const char *value,
                      GError **error)
{
    gint64 scale;

    if (strcmp(varied->over, "scale") == 0 && !(workload->kind->one_task && pairs_get(workload->variables, "scale"))) {
        if (!binder->stored && !workload->driver->scale)
            return error_at(error, varied->origin, "%s has no scale to sweep", workload->driver->name);
        if (!parse_integer(value, &scale) || scale < 1 || scale > 1000000)
            return error_at(error, varied->origin, "a scale must be a whole number from 1 to 1000000, not \"%s\"",
                            value);
        workload->scale = (int)scale;
        return true;
    }
    if (pairs_get(workload->variables, varied->over) || variables_in_workload(workload, varied->over)) {
        workload->variables = with_pair(binder->arena, workload->variables, varied, value);
        return true;
    }
    workload->settings = with_pair(binder->arena, workload->settings, varied, value);
    return check_settings(binder, workload->settings, error);
}

/* Adds a workload for each combination of the varied values that this one has not fixed yet. */
static bool add_combinations(const Binder *binder, Workload *workload, GPtrArray *list, GError **error)
{
    if (workload->own_values->len == workload->varied->len) {
        g_ptr_array_add(list, workload);
        return list->len <= MAX_WORKLOADS || binder->stored ||
               error_at(error, workload->origin, "the sweeps give more than %d workloads", MAX_WORKLOADS);
    }
    const VariedValues *varied = list_at(workload->varied, list_length(workload->own_values));
    GPtrArray *seen = arena_list(binder->arena);

    if (!varied->over || !varied->values->len)
        return error_at(error, varied->origin, "a sweep needs both \"over\" and \"values\"");
    if (pairs_get(workload->own_values, varied->over))
        return error_at(error, varied->origin, "\"%s\" is swept twice", varied->over);
    EACH (char, value, varied->values) {
        Workload *copy = ARENA_NEW(binder->arena, Workload, 1);

        if (!list_add_once(seen, value))
            return error_at(error, varied->origin, "value %s of the sweep is repeated", value);
        if (!binder->stored && g_regex_match_simple("[[:cntrl:]]", value, G_REGEX_RAW, 0))
            return error_at(error, varied->origin, "a value of a sweep names a row, so it must be one line of text");
        *copy = *workload;
        copy->name = arena_printf(binder->arena, "%s %s=%s", workload->name, varied->over, value);
        copy->own_values = arena_list(binder->arena);
        g_ptr_array_extend(copy->own_values, workload->own_values, NULL, NULL);
        pairs_set(binder->arena, copy->own_values, varied->over, value);
        if (!set_value(binder, copy, varied, value, error) || !add_combinations(binder, copy, list, error))
            return false;
    }
    return true;
}

static bool expand_range(Arena *arena, VariedValues *varied, GError **error)
{
    if (!varied->from && !varied->to)
        return true;
    if (varied->values->len || varied->from >= varied->to)
        return error_at(error, varied->origin, "a range needs \"from\" below \"to\", and no \"values\"");
    g_autoptr(GArray) values = range_values(varied);

    for (guint i = 0; i < values->len; i++)
        g_ptr_array_add(varied->values, arena_printf(arena, "%d", g_array_index(values, int, i)));
    return true;
}

bool expand_varied(const Binder *binder, Matrix *matrix, GError **error)
{
    GPtrArray *expanded = arena_list(binder->arena);

    EACH (Workload, workload, matrix->workloads) {
        const VariedValues *only = workload->varied->len == 1 ? list_at(workload->varied, 0) : NULL;

        EACH (VariedValues, varied, workload->varied) {
            if (!expand_range(binder->arena, varied, error))
                return false;
        }
        if (only && !only->over && !only->values->len)
            g_ptr_array_set_size(workload->varied, 0);
        if (!add_combinations(binder, workload, expanded, error))
            return false;
    }
    matrix->workloads = expanded;
    return true;
}

static bool names_changes(const Node *variant)
{
    return matrix_names_changes(variant) || node_get(variant, "rev") || node_get(variant, "installed");
}

void expand_entry(Arena *arena, Node *document)
{
    Node *source = node_get(document, "source"), *entry = node_get(source, "commitfest");
    bool named = false;

    EACH (Node, variant, node_get(document, "variants") ? node_get(document, "variants")->children : NULL)
        named |= node_get(variant, "commitfest") != NULL;
    if ((entry || named) && (!source || (source->kind != NODE_SCALAR && !node_get(source, "repo"))))
        matrix_put_text(arena, document, "source.repo", document->origin, COMMITFEST_REMOTE);
    if (!entry)
        return;
    if (!node_get(document, "variants"))
        node_put(arena, document, "variants", node_parse(arena, "{master: {}, patched: {}}", entry->origin, NULL));
    const GPtrArray *variants = node_get(document, "variants")->children;

    EACH (Node, variant, variants) {
        variant->kind = variant->kind == NODE_EMPTY ? NODE_MAP : variant->kind;
        if (!named && variant->kind == NODE_MAP && (variant != list_at(variants, 0) || variants->len == 1) &&
            !names_changes(variant))
            node_put(arena, variant, "commitfest", node_copy(arena, entry));
    }
    node_remove(source, "commitfest");
}

void expand_drivers(Arena *arena, Node *document)
{
    Node *hosts = node_get(document, "hosts");
    GPtrArray *moved = arena_list(arena);

    EACH (Node, host, hosts ? hosts->children : NULL) {
        const Node *driver = node_get(host, "driver");
        const Node *named = driver && driver->text ? node_get(hosts, driver->text) : NULL;

        if (named && named != host) {
            g_ptr_array_add(moved, (void *)named->name);
            node_put(arena, host, "driver", node_copy(arena, named));
        }
    }
    EACH (char, name, moved)
        node_remove(hosts, name);
}

bool matrix_shrink(Arena *arena, Node *document, GError **error)
{
    const Node *small = node_get(document, "small");

    if (!small || small->kind != NODE_MAP)
        return error_at(error, small ? small->origin : document->origin,
                        "the matrix has no small size\nhint: Add a map \"small\" with the keys that change.");
    matrix_overlay(arena, document, small);
    return true;
}
