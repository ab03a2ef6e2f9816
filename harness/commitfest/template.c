#include "harness/commitfest/template.h"

#include "harness/matrix/edit.h"
#include "harness/matrix/matrix.h"

/* Hundreds of entries share the machine, so each gets few blocks and short timeouts. */
static const char defaults[] = "{workloads: auto, blocks: {max: 15}, prepare_timeout: 20m}";

void sweep_fill_defaults(Arena *arena, Node *document)
{
    matrix_replace_variants(arena, document, &(VariantCopy){.name = SWEEP_BASE}, 1);
    matrix_put_text(arena, document, "name", document->origin, "commitfest");
    EACH (Node, key, node_parse(arena, defaults, "commitfest", NULL)->children) {
        if (!node_get(document, key->name))
            node_put(arena, document, key->name, key);
    }
}

void sweep_require_sandbox(Arena *arena, Node *document)
{
    const Node *node = node_get(document, "sandbox");
    Switch wish = SWITCH_AUTO;

    if (!node || node->kind == NODE_EMPTY || (node->text && parse_switch(node->text, &wish) && wish == SWITCH_AUTO))
        matrix_put_text(arena, document, "sandbox", document->origin, "on");
}

const char *sweep_fingerprint(Arena *arena, const Matrix *template)
{
    Node *document = node_copy(arena, template->document);

    node_remove(document, "source");
    node_remove(document, "seed");
    g_autofree char *yaml = node_to_yaml(document);
    g_autoptr(GString) all = g_string_new(yaml);

    EACH (InputFile, file, template->files)
        g_string_append(all, file->sha256);
    return arena_take(arena, g_compute_checksum_for_string(G_CHECKSUM_SHA256, all->str, -1));
}

Matrix *sweep_entry_matrix(Arena *arena, const Matrix *template, int number, const Searched *chosen, GError **error)
{
    Node *document = node_copy(arena, template->document);

    if (chosen)
        search_narrow(arena, document, template, arena_list_of(arena, chosen));
    matrix_replace_variants(arena, document, (VariantCopy[]){{.name = SWEEP_BASE}, {.name = SWEEP_PATCHED}}, 2);
    if (number)
        matrix_put_number(arena, document, "variants.patched.commitfest", number);
    else
        matrix_put_number(arena, document, "blocks", 1);
    matrix_put_text(arena, document, "name", document->origin,
                    number ? arena_printf(arena, "cf-%d", number) : "cf-base");
    matrix_put_number(arena, document, "seed", g_random_int_range(1, 1000000));
    Matrix *matrix = matrix_bind(arena, document, "/", template->files, error);

    if (!matrix)
        return NULL;
    matrix_keep_picks(matrix, template);
    if (chosen)
        matrix->picks = NULL;
    return matrix;
}
