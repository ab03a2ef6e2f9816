/* Stores which functions each variant changes, for the reports that say why. */
#include "harness/runner/run.h"

#include <string.h>

#include "harness/analysis/comparison.h"
#include "harness/plan/functions.h"

/* A bisection's or a night's two commits are explained like a patch, if they are as close as one. */
static bool has_functions_to_store(Arena *arena, const Experiment *experiment, Source *source, const Variant *variant)
{
    const Variant *baseline = experiment_baseline(experiment, variant);

    if (experiment->kind == KIND_SURVEY || !variant_is_compared(variant) || !variant_has_tree(variant->spec) ||
        !variant_has_tree(baseline->spec) || strcmp(variant->tree, baseline->tree) == 0 ||
        patched_functions_read(arena, experiment, variant))
        return false;
    return source_count_changed(source, baseline->tree, variant->tree) <= MOST_PATCHED_FILES;
}

bool run_store_functions(Run *run, GError **error)
{
    const Experiment *experiment = run->experiment;
    g_autoptr(Arena) arena = arena_new();

    EACH (Variant, variant, experiment->variants) {
        if (!has_functions_to_store(arena, experiment, run->trees->source, variant))
            continue;
        const GPtrArray *functions = functions_changed(
            arena, run->trees->source, experiment_baseline(experiment, variant)->tree, variant->tree, error);

        if (!functions || (functions->len && !run_decide(run, "", DECISION_FUNCTIONS,
                                                         patched_functions_write(arena, variant, functions), error)))
            return false;
    }
    return true;
}
