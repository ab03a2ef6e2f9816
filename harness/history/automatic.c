#include "harness/history/automatic.h"

#include <math.h>
#include <string.h>

#include "harness/base/text.h"
#include "harness/matrix/node.h"
#include "harness/model/finding.h"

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

AutoExperiment automatic_describe(Arena *arena, const Experiment *experiment, const char *watch, const char *salt)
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
    return (AutoExperiment){experiment->id, .watch = watch,
                            .fingerprint = arena_copy(arena, g_checksum_get_string(all)),
                            .setup = arena_copy(arena, g_checksum_get_string(setup))};
}

/* Whether the stored source is gone, or is the same URL, which may have a new password. */
static bool has_moved(const char *stored, const char *repo)
{
    g_autofree char *old = text_without_credentials(stored), *new = text_without_credentials(repo);

    return matrix_is_url(stored) ? strcmp(old, new) == 0 : !g_file_test(stored, G_FILE_TEST_EXISTS);
}

bool automatic_resume(const Workspace *workspace, const char *id, const char *repo, const char *base,
                      Experiment **experiment, GError **error)
{
    g_autoptr(FileLock) claim = NULL;
    Experiment *loaded = launch_claim(workspace, id, &claim, error);

    if (!loaded)
        return false;
    *experiment = loaded;
    if (has_moved(loaded->matrix->source.repo, repo))
        resolve_move(loaded, repo);
    return launch_resume(workspace, loaded, base, error) == LAUNCH_FINISHED;
}

bool automatic_measure(const Workspace *workspace, const Design *design, Experiment **experiment,
                       const VariantSpec **refused, const char *salt, const char *base, GError **error)
{
    g_auto(Trees) trees = {0};

    *experiment = resolve_new(workspace->arena, design, workspace->notifier, &trees, error);
    *refused = trees.refused;
    if (!*experiment)
        return false;

    AutoExperiment record = automatic_describe(workspace->arena, *experiment, NULL, salt);
    const GPtrArray *stored = store_find_automatic(workspace->store, workspace->arena, record.fingerprint, error);

    if (stored && stored->len)
        return automatic_resume(workspace, ((AutoExperiment *)list_at(stored, 0))->id,
                                (*experiment)->matrix->source.repo, base, experiment, error);
    launch_use_base(&trees, base);
    return stored && launch_new(workspace, *experiment, &trees, &record, error) == LAUNCH_FINISHED;
}

static bool is_finding(const Analysis *analysis, const Comparison *row, StatsVerdict verdict)
{
    return row->verdict == verdict && !analysis_is_slight(analysis, row);
}

const Comparison *automatic_confirmed(const Analysis *first, const Analysis *second, StatsVerdict verdict)
{
    const Comparison *largest = NULL;

    EACH (Comparison, one, first->comparisons) {
        EACH (Comparison, other, second->comparisons) {
            if (other->cell == experiment_find_cell(second->experiment, one->cell) && is_finding(first, one, verdict) &&
                is_finding(second, other, verdict) &&
                (!largest || fabs(other->interval.change) > fabs(largest->interval.change)))
                largest = other;
        }
    }
    return largest;
}

bool automatic_is_borne_out(const Analysis *analysis, StatsVerdict verdict)
{
    EACH (SearchFinding, finding, analysis->searches) {
        EACH (FoundCase, found, finding->cases) {
            EACH (Comparison, row, analysis->comparisons) {
                if (strcmp(row->cell->workload, found->workload) == 0 && is_finding(analysis, row, verdict) &&
                    finding_sure_sign(found) == (verdict == STATS_SLOWER ? 1 : -1))
                    return true;
            }
        }
    }
    return false;
}

const Variant *automatic_unbuilt(const Experiment *experiment)
{
    EACH (Build, build, experiment->builds) {
        const Machine *machine = list_at(experiment->machines, build->machine);

        if (build->error && build == experiment_build(experiment, machine->host, build->variant))
            return list_at(experiment->variants, build->variant);
    }
    return NULL;
}

bool automatic_compiled(const Experiment *experiment, const Variant *variant)
{
    EACH (Build, build, experiment->builds) {
        if (build->variant == variant->index && !build->error)
            return true;
    }
    return false;
}

FileLock *automatic_lock(Store *store, const char *command, GError **error)
{
    FileLock *lock = store_claim(store, command, error);

    if (!lock && error_is(*error, ERROR_TRANSIENT)) {
        g_clear_error(error);
        error_set(error, ERROR_FAILED,
                  "another %s is still running on this database\nhint: --budget makes one end in time.", command);
    }
    return lock;
}
