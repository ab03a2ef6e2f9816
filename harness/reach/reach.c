#include "harness/reach/reach.h"

#include <string.h>

#include "harness/analysis/comparison.h"
#include "harness/reach/known.h"
#include "harness/runner/survey_cache.h"
#include "harness/store/notes.h"

/* All that decides which lines run. More clients may take a contended path, and other options compile other code. */
static const char *subject_of(Arena *arena, const Experiment *experiment, const Variant *variant,
                              const Workload *workload)
{
    const GPtrArray *clients = experiment->matrix->clients;
    g_autofree char *settings = pairs_format(variant->spec->settings, "\n"),
                    *build = build_options_format(&variant->spec->build);
    g_autofree char *all =
        g_strjoin("\n", experiment_baseline(experiment, variant)->tree, variant->tree, settings, build,
                  survey_fingerprint(arena, experiment->matrix, workload_for(arena, workload, variant->spec)),
                  workload->kind->has_clients ? list_last(clients) : "", NULL);

    return arena_take(arena, g_compute_checksum_for_string(G_CHECKSUM_SHA256, all, -1));
}

static ChangeReach *find_one(const Workspace *workspace, const Experiment *experiment, Source *source,
                             const Variant *variant, GError **error)
{
    const Variant *baseline = experiment_baseline(experiment, variant);
    const Matrix *matrix = experiment->matrix;
    Arena *arena = workspace->arena;
    ChangeReach *change = ARENA_NEW(arena, ChangeReach, 1);

    if (variant->spec->installed || baseline->spec->installed) {
        error_at(error, variant->spec->origin, "reach needs the source of \"%s\" and of \"%s\"", variant->name,
                 baseline->name);
        return NULL;
    }
    *change = (ChangeReach){variant->name,
                            .code = changed_code(arena, source, baseline->tree, variant->tree, matrix->picks, error)};
    if (!change->code)
        return NULL;
    Covered counted = {.variants = {matrix->picks ? baseline->name : variant->name},
                       .commit =
                           matrix->picks ? known_with_files(arena, matrix, source, baseline, change->code) : NULL};

    if (!reach_count(arena, matrix, &counted, matrix->picks, arena_list_of(arena, change), workspace->notifier, error))
        return NULL;
    EACH (WorkloadReach, found, matrix->picks ? NULL : change->workloads) {
        if (!store_put_reach(workspace->store, subject_of(arena, experiment, variant, found->workload), &found->reach,
                             error))
            return NULL;
    }
    return change;
}

GPtrArray *reach_find(const Workspace *workspace, const Experiment *experiment, Source *source, GError **error)
{
    GPtrArray *changes = arena_list(workspace->arena);

    EACH (Variant, variant, experiment->variants) {
        if (!variant_is_compared(variant))
            continue;
        ChangeReach *change = find_one(workspace, experiment, source, variant, error);

        if (!change)
            return NULL;
        g_ptr_array_add(changes, change);
    }
    return changes;
}

bool reach_recall(const Workspace *workspace, Experiment *experiment, Source *source, GError **error)
{
    if (experiment->matrix->reach && !reach_find(workspace, experiment, source, error))
        return false;
    EACH (Variant, variant, experiment->variants) {
        EACH (Workload, workload, variant_is_compared(variant) ? experiment->matrix->workloads : NULL) {
            Reach reach = {variant->name, workload->name, .why = ""};
            bool found = false;

            if (!store_find_reach(workspace->store, subject_of(workspace->arena, experiment, variant, workload), &reach,
                                  &found, error))
                return false;
            if (found)
                reach_record(experiment, &reach);
        }
    }
    return true;
}
