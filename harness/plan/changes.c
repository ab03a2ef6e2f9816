#include "harness/plan/changes.h"

#include <string.h>

#include "harness/base/files.h"
#include "harness/matrix/edit.h"
#include "harness/matrix/matrix.h"
#include "harness/model/provenance.h"

typedef struct {
    VariantSpec *spec;
    const char *key, *value; /* as a Provenance has them */
    Changes changes;
    const Notifier *notifier;
} Changed;

static bool find_commits(Arena *arena, Source *source, Changed *changed, GError **error)
{
    const VariantSpec *spec = changed->spec;
    Changes *changes = &changed->changes;

    if (!source_commit(source, spec->commit ? spec->commit : spec->revert, changes, error))
        return false;
    changed->value = changes->version;
    changes->version = "";
    if (spec->revert)
        *changes = (Changes){.base = changes->tip,
                             .tip = changes->base,
                             .version = "",
                             .title = arena_printf(arena, "the revert of %s", changes->title)};
    return true;
}

static bool find_changes(Arena *arena, Source *source, const char *upstream, Changed *changed, GError **error)
{
    const VariantSpec *spec = changed->spec;

    if (spec->commit || spec->revert)
        return find_commits(arena, source, changed, error);
    if (spec->commitfest) {
        changed->value = arena_printf(arena, "%d", spec->commitfest);
        return source_commitfest(source, spec->commitfest, &changed->changes, error);
    }
    if (spec->branch) {
        bool found = source_branch(source, spec->branch, upstream, &changed->changes, error);

        changed->value = changed->changes.tip.commit;
        return found;
    }
    changed->value = spec->worktree;
    return source_worktree(source, strcmp(spec->worktree, "true") == 0 ? NULL : spec->worktree, upstream,
                           &changed->changes, error);
}

/* It is stored with the experiment. Its path is the one at which `show` would write a copy. */
static bool add_patch(Experiment *experiment, const Changed *changed, Node *node, GString *diff)
{
    Arena *arena = experiment->arena;
    VariantSpec *spec = changed->spec;
    InputFile *file = ARENA_NEW(arena, InputFile, 1);
    Node *list = node_get(node, "patches");

    if (!diff)
        return false;
    file->origin = spec->origin;
    file->content = arena_own(arena, g_string_free_to_bytes(diff), (GDestroyNotify)g_bytes_unref);
    file->sha256 = arena_take(arena, g_compute_checksum_for_bytes(G_CHECKSUM_SHA256, file->content));
    file->path =
        arena_take(arena, files_data_path(arena_printf(arena, "files/%.12s/%s.patch", file->sha256, spec->name)));
    g_ptr_array_add(experiment->matrix->files, file);
    g_ptr_array_insert(spec->patches, 0, file);
    if (!list)
        list = node_put(arena, node, "patches", node_new(arena, NODE_LIST, spec->origin, NULL));
    g_ptr_array_insert(list->children, 0, node_new(arena, NODE_SCALAR, spec->origin, file->path));
    return true;
}

/*
 * cfbot keeps only an entry's newest version, and authors use a version's name twice. So "entry_version" may also have
 * the tree, by which an older version is found if the repository still has it. `tree` has the branch's on the base.
 */
static bool take_version(Arena *arena, Source *source, Changed *changed, const Revision *base, const char **tree,
                         GError **error)
{
    const VariantSpec *spec = changed->spec;
    Changes *changes = &changed->changes;
    const char *name = arena_take(arena, g_strndup(spec->entry_version, strcspn(spec->entry_version, ":")));
    const char *id = strchr(spec->entry_version, ':') ? strchr(spec->entry_version, ':') + 1 : NULL;
    bool same_name = strcmp(name, changes->version) == 0;

    if (id ? *tree && g_str_has_prefix(*tree, id) : same_name)
        return true;
    *tree = id ? source_find_tree(source, id) : NULL;
    if (*tree) {
        notify(changed->notifier, NOTICE_WARNING, "entry %d has changed since, and version %s is measured as asked",
               spec->commitfest, spec->entry_version);
        *changes = (Changes){.base = *base, .tip.tree = *tree, .version = name, .title = changes->title};
        return true;
    }
    return error_at(error, spec->origin,
                    "commitfest entry %d is not at version %s\ndetail: Its branch has %s%s, and cfbot keeps no earlier "
                    "ones.\nhint: Give that version's patches from the entry's thread. To measure the branch as it is, "
                    "leave out --entry-version.",
                    spec->commitfest, spec->entry_version,
                    same_name || !*changes->version ? "other patches" : "version ", same_name ? "" : changes->version);
}

static bool check_version(const Matrix *matrix, const VariantSpec *spec, GError **error)
{
    if (!spec->entry_version)
        return true;
    if (!spec->commitfest)
        return error_at(error, spec->origin, "an entry's version needs a commitfest entry");
    if (!g_regex_match_simple("^(?=.)(v[\\w.]{1,30})?(:[0-9a-f]{12,40})?$", spec->entry_version, G_REGEX_RAW, 0))
        return error_at(error, spec->origin, "\"%s\" is no entry's version, such as v2 or v2:0123456789ab",
                        spec->entry_version);
    return !strchr(spec->entry_version, ':') || matrix->source.base ||
           error_at(error, spec->origin, "version %s has a tree, which needs its base\nhint: Give --base too.",
                    spec->entry_version);
}

static bool pin(Experiment *experiment, Source *source, Changed *changed, const Revision *base, GError **error)
{
    Arena *arena = experiment->arena;
    VariantSpec *spec = changed->spec;
    const Changes *changes = &changed->changes;
    Node *node = node_get(node_get(experiment->matrix->document, "variants"), spec->name);
    const char *tree = source_rebase(source, changes, base);

    if (spec->entry_version && !take_version(arena, source, changed, base, &tree, error))
        return false;
    Provenance provenance = {.spec = spec->name,
                             .key = changed->key,
                             .value = changed->value,
                             .version = changes->version,
                             .title = changes->title,
                             .tree = tree,
                             .patched = !changes->tip.commit || g_strcmp0(changes->base.commit, base->commit) != 0};

    if (!tree && spec->revert)
        return error_at(error, spec->origin,
                        "%s does not apply to %s\ndetail: Later commits have changed the same lines.\nhint: To "
                        "compare it with its parent, say --commit %s.",
                        changes->title, base->label, changed->value);
    if (!tree)
        return error_at(
            error, spec->origin,
            "%s does not apply to %s\ndetail: It sits on %s, and conflicts with what differs between the two.",
            provenance_describe(arena, &provenance), base->label, changes->base.label);
    if (strcmp(tree, base->tree) == 0)
        return error_at(error, spec->origin, "%s changes nothing in %s", provenance_describe(arena, &provenance),
                        base->label);
    if (!provenance.patched) {
        spec->rev = arena_copy(arena, changes->tip.commit);
        matrix_put_text(arena, node, "rev", spec->origin, spec->rev);
    } else if (!add_patch(experiment, changed, node, source_diff(source, base->tree, tree, error)))
        return false;
    provenance_record(experiment, &provenance);
    node_remove(node, changed->key);
    node_remove(node, "entry_version");
    spec->changes_head = arena_copy(arena, spec->worktree ? changes->head : changes->tip.commit);
    spec->branch = spec->worktree = spec->commit = spec->revert = spec->entry_version = NULL;
    spec->commitfest = 0;
    return true;
}

/* An entry or a commit goes on the base that was asked for, and a revert on the base anyway. A branch is never compared
 * with commits that it lacks. */
static const Changed *choose_base(const Matrix *matrix, const GPtrArray *all)
{
    const Changed *chosen = NULL;

    EACH (Changed, changed, all) {
        if (!chosen || changed->spec->commitfest || !chosen->spec->commitfest)
            chosen = changed;
    }
    return chosen->spec->revert || ((chosen->spec->commitfest || chosen->spec->commit) && matrix->source.base) ? NULL
                                                                                                               : chosen;
}

bool changes_pin(Experiment *experiment, Source *source, const Notifier *notifier, const char **label, GError **error)
{
    Matrix *matrix = experiment->matrix;
    Arena *arena = experiment->arena;
    GPtrArray *all = arena_list(arena);
    Revision base;

    EACH (VariantSpec, spec, matrix->variants) {
        const char *key = variant_change_key(spec);
        Changed *changed = ARENA_NEW(arena, Changed, 1);

        *changed = (Changed){.spec = spec, .key = key, .notifier = notifier};
        if (!check_version(matrix, spec, error))
            return false;
        if (key && !find_changes(arena, source, matrix->source.base, changed, error))
            return false;
        if (key)
            g_ptr_array_add(all, changed);
    }
    if (!all->len)
        return true;
    const Changed *chosen = choose_base(matrix, all);

    if (chosen)
        base = chosen->changes.base;
    else if (!source_resolve(source, matrix->source.base, &base, error))
        return false;
    EACH (Changed, changed, all) {
        if (!pin(experiment, source, changed, &base, error))
            return false;
    }
    *label = arena_copy(arena, base.label);
    matrix->source.base = arena_copy(arena, base.commit);
    matrix_put_text(arena, matrix->document, "source.base", matrix->source.origin, matrix->source.base);
    return true;
}
