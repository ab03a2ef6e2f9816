/* The rules for variants, and for where their source comes from. */
#include "harness/matrix/bind.h"

#include <string.h>

#include "harness/base/files.h"
#include "harness/matrix/matrix.h"

static bool check_build(const Binder *binder, const Matrix *matrix, VariantSpec *variant, GError **error)
{
    const BuildOptions *shared = &matrix->build;
    BuildOptions *build = &variant->build;
    const char *shared_system = shared->system ? shared->system : "make";
    GPtrArray *options = arena_list(binder->arena);

    build->system = build->system ? build->system : shared_system;
    build->cc = build->cc ? build->cc : shared->cc;
    build->cflags = build->cflags ? build->cflags : shared->cflags;
    if (strcmp(build->system, shared_system) == 0)
        g_ptr_array_extend(options, shared->options, NULL, NULL);
    g_ptr_array_extend(options, build->options, NULL, NULL);
    build->options = options;
    if (binder->stored)
        return check_settings(binder, variant->settings, error);
    if (build->cc && strchr(build->cc, ' '))
        return error_at(
            error, build->origin,
            "\"cc\" must be one program, not \"%s\"\nhint: Put flags in \"cflags\". ccache is used if the host has it.",
            build->cc);
    EACH (char, option, options) {
        if (g_regex_match_simple("^(--|-D)(prefix|exec-prefix|bindir|libdir|datadir|datarootdir)\\b", option, 0, 0))
            return error_at(error, build->origin, "build option \"%s\" is controlled by pgjoust", option);
    }
    return check_settings(binder, variant->settings, error);
}

const char *const matrix_change_keys[] = {"commitfest", "branch", "worktree", "commit", "revert", NULL};

bool matrix_names_changes(const Node *variant)
{
    const char *const *key = matrix_change_keys;

    while (*key && !node_get(variant, *key))
        key++;
    return *key != NULL;
}

const char *variant_change_key(const VariantSpec *spec)
{
    const bool given[] = {spec->commitfest, spec->branch, spec->worktree, spec->commit, spec->revert};
    size_t i = 0;

    G_STATIC_ASSERT(G_N_ELEMENTS(given) + 1 == G_N_ELEMENTS(matrix_change_keys));
    while (i < G_N_ELEMENTS(given) && !given[i])
        i++;
    return matrix_change_keys[i];
}

/* Makes the variant's `worktree` "true", an absolute path, or NULL. */
static void read_worktree(const Binder *binder, const Matrix *matrix, VariantSpec *variant)
{
    Switch value = SWITCH_AUTO;

    if (parse_switch(variant->worktree, &value) && value != SWITCH_AUTO)
        variant->worktree = value == SWITCH_ON ? "true" : NULL;
    else
        variant->worktree =
            node_get(node_get(node_get(matrix->document, "variants"), variant->name), "worktree")->text =
                arena_take(binder->arena, files_resolve(variant->worktree, binder->folder));
}

static bool check_source(const Matrix *matrix, const VariantSpec *variant, GError **error)
{
    const Node *node = node_get(node_get(matrix->document, "variants"), variant->name);
    bool first = variant == list_at(matrix->variants, 0);

    if (!!variant->rev + !!variant->branch + !!variant->worktree + !!variant->commit + !!variant->revert +
            !!variant->commitfest + !!node_get(node, "installed") >
        1)
        return error_at(error, variant->origin,
                        "variant \"%s\" may have only one of \"rev\", \"branch\", \"worktree\", \"commit\", "
                        "\"revert\", \"commitfest\" and "
                        "\"installed\"",
                        variant->name);
    if (variant->installed && ((variant->patches->len && !variant->is_extension) || node_get(node, "build") ||
                               matrix->check || matrix->layouts))
        return error_at(error, variant->origin,
                        "variant \"%s\" is already built, so it takes no patches, build options, layouts or "
                        "make check",
                        variant->name);
    if (variant->is_extension && (variant->commitfest || node_get(matrix->document, "build")))
        return error_at(error, variant->origin,
                        "an extension is built by its own makefile, and takes no commitfest entry or build options");
    if ((variant_change_key(variant) || !variant_has_tree(variant)) && (matrix->ablate || (first && matrix->reference)))
        return error_at(error, variant->origin, "%s needs variant \"%s\" to be a revision with patch files",
                        matrix->ablate ? "ablation" : "a reference", variant->name);
    return !variant_has_tree(variant) || matrix->source.repo ||
           error_at(error, matrix->source.origin,
                    "\"%s\" is missing\ndetail: It says where PostgreSQL comes from: a git checkout, a git URL, or a "
                    "release tarball's path or URL.",
                    node_get(matrix->document, "source") ? "repo" : "source");
}

bool check_variants(const Binder *binder, Matrix *matrix, GError **error)
{
    const Node *variants = node_get(matrix->document, "variants");

    if (!matrix->variants->len)
        return error_at(error, origin_of(matrix, "variants"),
                        variants ? "\"variants\" is empty"
                                 : "\"variants\" is missing\ndetail: What is compared. The first is the baseline.");
    EACH (VariantSpec, variant, matrix->variants) {
        if (!node_get(node_get(variants, variant->name), "extensions"))
            variant->extensions = matrix->extensions;
        variant->is_extension = matrix->source.installed;
        variant->installed = variant->installed ? variant->installed : matrix->source.installed;
        if (variant->worktree)
            read_worktree(binder, matrix, variant);
        if (!check_source(matrix, variant, error) || !check_build(binder, matrix, variant, error))
            return false;
    }
    return true;
}
