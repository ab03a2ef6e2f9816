#include "harness/plan/resolve.h"

#include <string.h>

#include "harness/analysis/comparison.h"
#include "harness/analysis/tuning.h"
#include "harness/base/units.h"
#include "harness/matrix/edit.h"
#include "harness/matrix/matrix.h"
#include "harness/model/finding.h"
#include "harness/model/provenance.h"
#include "harness/model/reach.h"
#include "harness/plan/axes.h"
#include "harness/plan/changes.h"
#include "harness/plan/fit.h"
#include "harness/plan/trust.h"
#include "harness/source/constant/constant.h"
#include "stats/looks.h"

#include "harness/base/text.h"

/* A variant before its constants are replaced. */
typedef struct {
    const VariantSpec *spec;
    Revision revision;
    const char *tree;
} Patched;

void trees_clear(Trees *trees)
{
    g_clear_pointer(&trees->source, source_free);
    g_clear_pointer(&trees->lineages, g_hash_table_unref);
}

static bool check_extension(Source *source, const Patched *patched, GError **error)
{
    g_autofree char *makefile = g_build_filename(source_folder(source), "Makefile", NULL);
    g_autofree char *gnu = g_build_filename(source_folder(source), "GNUmakefile", NULL);

    return source_has(source, patched->tree, makefile) || source_has(source, patched->tree, gnu) ||
           error_at(error, patched->spec->origin,
                    "the source of variant \"%s\" has no %s\nhint: An extension must be one that PGXS builds.",
                    patched->spec->name, makefile);
}

static bool patch(Source *source, Patched *patched, GError **error)
{
    const VariantSpec *spec = patched->spec;
    bool meson = build_uses_meson(&spec->build);

    patched->tree =
        spec->patches->len ? source_apply(source, &patched->revision, spec->patches, error) : patched->revision.tree;
    if (patched->tree && spec->is_extension)
        return check_extension(source, patched, error);
    if (!patched->tree || source_has(source, patched->tree, meson ? "meson.build" : "configure"))
        return patched->tree;
    return error_at(error, spec->origin, "the source of variant \"%s\" has no %s", spec->name,
                    meson ? "meson.build\nhint: Meson needs release 16 or later."
                          : "configure script\nhint: The repository must be PostgreSQL's; see --repo.");
}

static const char *with_constants(Source *source, const Matrix *matrix, const char *tree, const VariantSpec *spec,
                                  const GPtrArray *constants, GError **error)
{
    return constants->len && variant_has_tree(spec)
               ? constant_replace(source, tree, matrix->constants, constants, NULL, spec->name, error)
               : tree;
}

/* A variant that is refused is not added. */
static bool add_variant(Experiment *experiment, Source *source, const Patched *patched, int point, GError **error)
{
    Arena *arena = experiment->arena;
    const GPtrArray *values = point == NO_POINT ? NULL : tuning_values(arena, experiment->axes, point);
    g_autofree char *name = values ? pairs_format(values, " ") : g_strdup(patched->spec->name);
    GPtrArray *constants = arena_list(arena);

    EACH (Pair, pair, patched->spec->constants)
        pairs_set(arena, constants, pair->name, pair->value);
    EACH (Pair, pair, values)
        pairs_set(arena, constants, pair->name, pair->value);
    const char *tree = with_constants(source, experiment->matrix, patched->tree, patched->spec, constants, error);

    if (!tree || (!patched->spec->installed &&
                  !fit_check_settings(experiment->matrix, source, tree, patched->spec, constants, error)))
        return false;
    Variant *variant = experiment_add_variant(experiment, name);

    variant->spec = patched->spec;
    variant->point = point;
    variant->constants = constants;
    variant->commit = arena_copy(arena, patched->revision.commit);
    variant->tree = arena_copy(arena, tree);
    variant->data_format =
        patched->spec->installed ? variant->tree : arena_copy(arena, source_data_format(source, tree));
    return interrupt_check(error);
}

static bool add_grid(Experiment *experiment, Trees *trees, const Patched *patched, GError **error)
{
    trees->tuned = patched->tree;
    if (!axes_resolve(experiment, trees->source, patched->tree, patched->spec, error))
        return false;
    TunerGrid grid = tuning_grid(experiment->axes);

    for (int point = 0; point < tuner_points(&grid); point++) {
        if (!add_variant(experiment, trees->source, patched, point, error))
            return false;
    }
    return true;
}

/* Each name is resolved once, so that a branch that moves meanwhile cannot give two variants different bases. */
static bool find_revision(Source *source, const Matrix *matrix, GHashTable *known, Patched *patched, GError **error)
{
    const char *rev = patched->spec->rev ? patched->spec->rev : matrix->source.base;
    const Revision *found = g_hash_table_lookup(known, or_empty(rev));

    if (found)
        patched->revision = *found;
    else if (source_resolve(source, rev, &patched->revision, error) &&
             fit_check_release(matrix, source, &patched->revision, error))
        g_hash_table_insert(known, (void *)(or_empty(rev)), g_memdup2(&patched->revision, sizeof(Revision)));
    else
        return false;
    return true;
}

/* A part of a series may need the parts before it, or the one that adds a setting. */
static bool skip_part(Experiment *experiment, const VariantSpec *spec, const Notifier *notifier, GError **error)
{
    if (!spec->part || !error_is(*error, ERROR_INPUT))
        return false;
    const char *text = arena_printf(experiment->arena, "Variant %s is not measured, since it does not apply: %.*s.",
                                    spec->name, (int)strcspn((*error)->message, "\n"), (*error)->message);

    experiment_add_decision(experiment, "", DECISION_WARNING, text);
    notify(notifier, NOTICE_WARNING, "%s", text);
    g_clear_error(error);
    return true;
}

/* A prefix has no tree, so a hash of its path stands in for one. Only its settings can be constants. */
static bool take_prefix(Experiment *experiment, bool tuned, Patched *patched, GError **error)
{
    const VariantSpec *spec = patched->spec;

    EACH (Constant, constant, experiment->matrix->constants) {
        if (!constant->setting && (pairs_get(spec->constants, constant->name) || (tuned && constant->values.list->len)))
            return error_at(error, constant->origin, "variant \"%s\" is already built, so its constants are fixed",
                            spec->name);
    }
    patched->tree = arena_take(experiment->arena, g_compute_checksum_for_string(G_CHECKSUM_SHA1, spec->installed, -1));
    patched->revision.label = arena_printf(experiment->arena, "the build in %s", spec->installed);
    return true;
}

/* A macro's file need not be named. The document keeps the one that was found. */
static bool find_files(Matrix *matrix, Source *source, bool tuned, const Patched *patched, GError **error)
{
    EACH (Constant, constant, matrix->constants) {
        if (constant->file || !constant->define ||
            !(pairs_get(patched->spec->constants, constant->name) || (tuned && constant->values.list->len)))
            continue;
        constant->file = arena_copy(matrix->arena, constant_find_file(source, patched->tree, constant, error));
        if (!constant->file)
            return false;
        matrix_put_text(matrix->arena, node_get(node_get(matrix->document, "constants"), constant->name), "file",
                        constant->origin, constant->file);
    }
    return true;
}

static bool take_source(Experiment *experiment, Source *source, GHashTable *revisions, bool tuned, Patched *patched,
                        GError **error)
{
    Matrix *matrix = experiment->matrix;
    const VariantSpec *spec = patched->spec;

    if (!variant_has_tree(spec))
        return take_prefix(experiment, tuned, patched, error);
    return find_revision(source, matrix, revisions, patched, error) && patch(source, patched, error) &&
           (!spec->part || fit_check_settings(matrix, source, patched->tree, spec, spec->constants, error)) &&
           find_files(matrix, source, tuned, patched, error);
}

static bool add_variants(Experiment *experiment, Trees *trees, const Notifier *notifier, GError **error)
{
    const Matrix *matrix = experiment->matrix;
    const VariantSpec *baseline = list_at(matrix->variants, 0), *tuned = NULL;
    g_autoptr(GHashTable) revisions = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);

    if (experiment_is_tuning(experiment))
        tuned = matrix->tune.variant ? named_find(matrix->variants, matrix->tune.variant) : list_last(matrix->variants);
    EACH (VariantSpec, spec, matrix->variants) {
        Patched patched = {.spec = spec};

        if (tuned && spec != tuned && spec != baseline)
            continue;
        trees->refused = spec;
        if (!take_source(experiment, trees->source, revisions, spec == tuned, &patched, error)) {
            if (skip_part(experiment, spec, notifier, error))
                continue;
            return false;
        }
        trees->base = trees->base ? trees->base : patched.revision.tree;
        if (spec == baseline &&
            (!experiment->source || !variant_has_tree(spec) || (spec->rev && !provenance_find(experiment, spec))))
            experiment->source = arena_copy(experiment->arena, patched.revision.label);
        if (((!tuned || spec == baseline) && !add_variant(experiment, trees->source, &patched, NO_POINT, error)) ||
            (spec == tuned && !add_grid(experiment, trees, &patched, error)))
            return false;
    }
    trees->refused = NULL;
    return true;
}

void resolve_comparisons(Experiment *experiment, int cells)
{
    experiment->comparisons = 0;
    EACH (Variant, variant, experiment->variants)
        experiment->comparisons += variant_is_compared(variant) ? cells : 0;
}

Source *resolve_source(const Matrix *matrix, const Notifier *notifier, GError **error)
{
    return source_open_within(matrix->source.repo, (SourceLimits){matrix->timeout, matrix->prepare_timeout}, notifier,
                              error);
}

void resolve_move(const Experiment *experiment, const char *repo)
{
    Matrix *matrix = experiment->matrix;

    matrix->source.repo = arena_copy(experiment->arena, repo);
    matrix_put_text(experiment->arena, matrix->document, "source.repo", "--repo", matrix->source.repo);
}

bool resolve_suggest_move(GError **error)
{
    return !error_is(*error, ERROR_INTERRUPTED) &&
           error_append(error, "\nhint: If the experiment's source has moved, name its new place with --repo.");
}

static bool needs_source(const Matrix *matrix)
{
    EACH (VariantSpec, spec, matrix->variants) {
        if (variant_has_tree(spec))
            return true;
    }
    return false;
}

static bool resolve(Experiment *experiment, const Notifier *notifier, Trees *trees, GError **error)
{
    const Matrix *matrix = experiment->matrix;
    const Blocks *blocks = &matrix->blocks;
    StatsLooks looks = blocks->max ? stats_looks_planned(blocks->max) : stats_looks_fixed(blocks->count);

    if (!experiment_is_tuning(experiment) && experiment->kind != KIND_SURVEY && matrix->variants->len < 2)
        return error_at(error, matrix->origin, "a comparison needs at least two variants");
    if (experiment_is_tuning(experiment) && (matrix->ablate || matrix->profile))
        return error_at(error, matrix->origin, "tune can neither ablate nor profile\nhint: Use \"pgjoust run\".");
    if (experiment_is_tuning(experiment) && matrix->reference)
        return error_at(error, matrix->origin, "tune takes no reference\nhint: Watch it in a matrix of its own.");
    if (needs_source(matrix) && !((trees->source = resolve_source(matrix, notifier, error)) &&
                                  changes_pin(experiment, trees->source, notifier, &experiment->source, error)))
        return false;
    trees->folder = trees->source ? source_folder(trees->source) : NULL;
    if (!add_variants(experiment, trees, notifier, error) || !trust_settle(experiment, trees, notifier, error))
        return false;
    experiment->id = arena_printf(experiment->arena, "%08x", g_random_int());
    experiment->state = STATE_RUNNING;
    experiment->created_at = clock_epoch();
    g_array_append_vals(experiment->looks, looks.blocks, (guint)looks.count);
    resolve_comparisons(experiment, list_length(matrix->hosts) * matrix_cells(matrix));
    return true;
}

Experiment *resolve_new(Arena *arena, const Design *design, const Notifier *notifier, Trees *trees, GError **error)
{
    Experiment *experiment = experiment_own(arena, experiment_new());

    g_assert(design->kind != KIND_IMPORT && design->kind < KIND_UNKNOWN);
    experiment->kind = design->kind;
    experiment->matrix = design->matrix;
    EACH (Reach, reach, design->reaches)
        reach_record(experiment, reach);
    EACH (SearchFinding, finding, design->findings)
        finding_record(experiment, finding);
    return resolve(experiment, notifier, trees, error) ? experiment : NULL;
}

bool resolve_again(const Experiment *experiment, const Notifier *notifier, Trees *trees, GError **error)
{
    Patched patched = {0};

    if (experiment_is_foreign(experiment))
        return error_set(error, ERROR_INPUT,
                         "experiment %s was imported, so its source and hosts are not used here\nhint: To repeat it, "
                         "read what \"pgjoust show %s\" prints, adapt it and run that.",
                         experiment->id, experiment->id);
    if (needs_source(experiment->matrix) && !(trees->source = resolve_source(experiment->matrix, notifier, error)))
        return resolve_suggest_move(error);
    trees->folder = trees->source ? source_folder(trees->source) : NULL;
    EACH (Variant, variant, experiment->variants) {
        if (!variant_has_tree(variant->spec))
            continue;
        if (patched.spec != variant->spec) {
            patched.spec = variant->spec;
            if (!source_resolve(trees->source, variant->commit, &patched.revision, error))
                return resolve_suggest_move(error);
            if (!patch(trees->source, &patched, error))
                return false;
        }
        const char *tree =
            with_constants(trees->source, experiment->matrix, patched.tree, variant->spec, variant->constants, error);

        if (!tree)
            return false;
        if (strcmp(tree, variant->tree) != 0)
            return error_set(error, ERROR_INPUT,
                             "the source of variant \"%s\" is no longer what experiment %s measured\nhint: Name the "
                             "source that it had with --repo, or start a new experiment.",
                             variant->name, experiment->id);
        trees->base = trees->base ? trees->base : patched.revision.tree;
        if (variant->point != NO_POINT)
            trees->tuned = patched.tree;
    }
    return trust_settle(experiment, trees, notifier, error);
}
