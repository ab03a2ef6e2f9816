#include "harness/history/errand.h"

#include <string.h>

#include "harness/base/text.h"
#include "harness/matrix/matrix.h"
#include "harness/plan/planner.h"

static void add_text(GChecksum *sum, const char *text)
{
    g_checksum_update(sum, (const guchar *)text, (gssize)strlen(text) + 1);
}

static void add_document(Arena *arena, GChecksum *sum, const Matrix *matrix, const char *const *without)
{
    Node *rest = node_new(arena, NODE_MAP, "", NULL);

    EACH (Node, key, matrix->document->children) {
        if (!g_strv_contains(without, key->name))
            g_ptr_array_add(rest->children, key);
    }
    add_text(sum, arena_take(arena, node_to_yaml(rest)));
}

static bool is_patch(const Matrix *matrix, const InputFile *file)
{
    EACH (VariantSpec, spec, matrix->variants) {
        EACH (InputFile, patch, spec->patches) {
            if (strcmp(patch->path, file->path) == 0)
                return true;
        }
    }
    return false;
}

Errand errand_describe(Arena *arena, const Experiment *experiment, const char *watch, const char *salt)
{
    static const char *const not_setup[] = {"seed", "variants", "reference", "source", "blocks", "margin", NULL};
    g_autoptr(GChecksum) all = g_checksum_new(G_CHECKSUM_SHA256), setup = g_checksum_new(G_CHECKSUM_SHA256);
    const Matrix *matrix = experiment->matrix;

    add_text(all, salt);
    add_document(arena, all, matrix, (const char *const[]){"seed", NULL});
    add_document(arena, setup, matrix, not_setup);
    EACH (Variant, variant, experiment->variants)
        add_text(all, variant->tree);
    EACH (InputFile, file, matrix->files) {
        add_text(all, file->sha256);
        if (!is_patch(matrix, file))
            add_text(setup, file->sha256);
    }
    return (Errand){experiment->id, .watch = watch, .fingerprint = arena_copy(arena, g_checksum_get_string(all)),
                    .setup = arena_copy(arena, g_checksum_get_string(setup))};
}

bool errand_start(const Sweeper *sweeper, Experiment *experiment, const Trees *trees, const Errand *errand,
                  GError **error)
{
    g_autoptr(FileLock) claim = store_claim(sweeper->store, experiment->id, error);

    if (!claim || !planner_check_budget(experiment, list_length(experiment->matrix->workloads), error) ||
        !store_add_experiment(sweeper->store, experiment, error) || !store_add_errand(sweeper->store, errand, error))
        return false;
    notify(sweeper->notifier, NOTICE_EVENT, "experiment %s (%s)", experiment->id, experiment->matrix->name);
    return runner_run(experiment, trees, sweeper->store, sweeper->notifier, error);
}

static void use_base(Trees *trees, const char *commit)
{
    Revision revision;

    if (commit && source_resolve(trees->source, commit, &revision, NULL))
        trees->base = revision.tree;
}

/* Whether the stored source is gone, or is the same URL, which may have a new password. */
static bool has_moved(const char *stored, const char *repo)
{
    g_autofree char *old = text_without_credentials(stored), *new = text_without_credentials(repo);

    return matrix_is_url(stored) ? strcmp(old, new) == 0 : !g_file_test(stored, G_FILE_TEST_EXISTS);
}

bool errand_resume(const Sweeper *sweeper, const char *id, const char *repo, const char *base, Experiment **experiment,
                   GError **error)
{
    g_autoptr(FileLock) claim = store_claim(sweeper->store, id, error);
    Experiment *loaded = claim ? store_load(sweeper->store, id, KIND_ANY, error) : NULL;
    g_auto(Trees) trees = {0};

    if (!arena_own(sweeper->arena, loaded, (GDestroyNotify)experiment_free))
        return false;
    *experiment = loaded;
    if (has_moved(loaded->matrix->source.repo, repo))
        resolve_move(loaded, repo);
    if (loaded->state == STATE_FINISHED)
        return true;
    notify(sweeper->notifier, NOTICE_EVENT, "going on with experiment %s (%s)", id, loaded->matrix->name);
    if (!resolve_again(loaded, sweeper->notifier, &trees, error))
        return false;
    use_base(&trees, base);
    return runner_run(loaded, &trees, sweeper->store, sweeper->notifier, error);
}

bool errand_measure(const Sweeper *sweeper, const Design *design, Experiment **experiment, const VariantSpec **refused,
                    const char *salt, const char *base, GError **error)
{
    g_auto(Trees) trees = {0};

    *experiment = resolve_new(sweeper->arena, design, sweeper->notifier, &trees, error);
    *refused = trees.refused;
    if (!*experiment)
        return false;

    Errand errand = errand_describe(sweeper->arena, *experiment, NULL, salt);
    const GPtrArray *stored = store_errand_like(sweeper->store, sweeper->arena, errand.fingerprint, error);

    if (stored && stored->len)
        return errand_resume(sweeper, ((Errand *)list_at(stored, 0))->id, (*experiment)->matrix->source.repo, base,
                             experiment, error);
    use_base(&trees, base);
    return stored && errand_start(sweeper, *experiment, &trees, &errand, error);
}

const Variant *errand_unbuilt(const Experiment *experiment)
{
    EACH (Build, build, experiment->builds) {
        const Machine *machine = list_at(experiment->machines, build->machine);

        if (build->error && build == experiment_build(experiment, machine->host, build->variant))
            return list_at(experiment->variants, build->variant);
    }
    return NULL;
}

bool errand_compiled(const Experiment *experiment, const Variant *variant)
{
    EACH (Build, build, experiment->builds) {
        if (build->variant == variant->index && !build->error)
            return true;
    }
    return false;
}
