#include "harness/history/confirm.h"

#include <math.h>
#include <string.h>

#include "harness/analysis/comparison.h"
#include "harness/base/text.h"
#include "harness/base/units.h"
#include "harness/history/history.h"
#include "harness/history/remeasure.h"
#include "harness/model/change.h"

/* The most cells of a variant that one night confirms. A new kernel may change every cell at once. */
#define MOST_CELLS_A_VARIANT 3

/* A confirmation has at most this many blocks, or three times as many as a night if that is more. */
#define CONFIRM_BLOCKS 20

typedef struct {
    const Workspace *workspace;
    const Experiment *night;
    const History *history;
    GPtrArray *suspects; /* Change, the clearest first */
} Review;

/*
 * What is measured to confirm a change: the variant and its baseline, each on the commit before and the commit after.
 * One whose commit is the same on both nights cancels out, and is left out. So is a reference, even if it has moved.
 */
typedef struct {
    VariantCopy sides[4];
    double weights[4];
    int count;
} Contrast;

static void add_side(Arena *arena, Contrast *contrast, const char *variant, const char *commit, double weight)
{
    const char *name = commit ? arena_printf(arena, "%.50s-%.10s", variant, commit) : variant;

    g_assert(contrast->count < (int)G_N_ELEMENTS(contrast->sides));
    contrast->sides[contrast->count] = (VariantCopy){name, variant, commit};
    contrast->weights[contrast->count++] = weight;
}

static Contrast contrast_of(Arena *arena, const Change *change, const Matrix *matrix)
{
    const Series *series = change->series;
    const Reading *before = change->before, *after = change->after;
    bool is_reference = matrix->reference && strcmp(series->baseline, "reference") == 0;
    bool baseline_moved = before && !is_reference && g_strcmp0(before->baseline_commit, after->baseline_commit) != 0;
    bool variant_moved = before && g_strcmp0(before->commit, after->commit) != 0;
    Contrast contrast = {0};

    if (baseline_moved)
        add_side(arena, &contrast, series->baseline, before->baseline_commit, 1);
    if (variant_moved)
        add_side(arena, &contrast, series->variant, before->commit, -1);
    if (baseline_moved || !before)
        add_side(arena, &contrast, series->baseline, after->baseline_commit, -1);
    if (variant_moved || !before)
        add_side(arena, &contrast, series->variant, after->commit, 1);
    return contrast;
}

/* The runner stops early by comparing pairs of variants. So a contrast of four gets a fixed number of blocks. */
static Experiment *measure(const Review *review, const Change *change, const Contrast *contrast, GError **error)
{
    const Blocks *nightly = &review->night->matrix->blocks;
    int blocks = MIN(MAX(CONFIRM_BLOCKS, MAX(3 * nightly->count, nightly->max_long)), 10000);
    int fixed = matrix_counts(review->night->matrix) ? FEW_COUNTED_BLOCKS : blocks;
    Remeasure again = {.kind = KIND_CONFIRM,
                       .variants = contrast->sides,
                       .n_variants = contrast->count,
                       .measured = review->night,
                       .cell = experiment_find_cell(review->night, &change->series->cell),
                       .blocks = contrast->count > 2 ? (Blocks){.count = fixed} : (Blocks){.max = blocks}};
    Design from = experiment_design(review->night);
    const Design *design = remeasure_design(review->workspace->arena, &from, &again, error);
    Experiment *experiment = NULL;
    const VariantSpec *refused = NULL;
    const Variant *first = list_at(review->night->variants, 0);

    return design && automatic_measure(review->workspace, design, &experiment, &refused, review->night->id,
                                       first->commit, error)
               ? experiment
               : NULL;
}

static Comparison judge(Arena *arena, const Experiment *experiment, const Contrast *contrast)
{
    Term terms[4];

    for (int i = 0; i < contrast->count; i++)
        terms[i] = (Term){list_at(experiment->variants, i), contrast->weights[i]};
    return compare_terms(trial_index_new(arena, experiment), list_at(experiment->cells, 0), terms, contrast->count,
                         experiment_metric(experiment), 1);
}

static const char *summarise(Arena *arena, const Change *change, double size)
{
    const Series *series = change->series;

    return arena_printf(arena, "%s %s %s by %s (%s) in %s", series->variant,
                        change->before ? "has lost ground against"
                                       : arena_printf(arena, "%s %s than", metric_verb(series->metric),
                                                      metric_info[series->metric].worse),
                        series->baseline, metric_names[series->metric], format_change(size).text,
                        history_place(arena, &series->cell));
}

static const char *explain(const Review *review, const Change *change, const Experiment *experiment,
                           const Comparison *result)
{
    Arena *arena = review->workspace->arena;
    GString *text = g_string_new(NULL);
    GPtrArray *others = arena_list(arena);

    g_string_append_printf(text, "Experiment %s measured it again: %s in %d fresh blocks.", experiment->id,
                           change_with_bounds(arena, result->interval, false), result->n);
    if (change->before && g_strcmp0(change->before->commit, change->after->commit) != 0)
        g_string_append_printf(text,
                               " It came with one of the commits %.12s..%.12s, which \"pgjoust bisect\" can search.",
                               change->before->commit, change->after->commit);
    EACH (Change, other, review->suspects) {
        if (other != change && strcmp(other->series->variant, change->series->variant) == 0)
            g_ptr_array_add(others, arena_printf(arena, "%s (%s)", history_place(arena, &other->series->cell),
                                                 format_change(expm1(other->size.mean)).text));
    }
    if (others->len)
        g_string_append_printf(text, " The nights also show a loss in %s.", arena_take(arena, text_join(others, "; ")));
    return arena_take(arena, g_string_free(text, FALSE));
}

static Finding *try_change(const Review *review, const Change *change, GError **error)
{
    Arena *arena = review->workspace->arena;
    Contrast contrast = contrast_of(arena, change, review->night->matrix);
    Finding *finding = ARENA_NEW(arena, Finding, 1);
    const char *suspicion = summarise(arena, change, expm1(change->size.mean));

    *finding = (Finding){.watch = review->history->watch,
                         .kind = FINDING_DISMISSED,
                         .subject = change->series->variant,
                         .place = history_place(arena, &change->series->cell),
                         .summary = suspicion,
                         .detail = "The commits are the same on both sides",
                         .since = change_since(change),
                         .until = change->after->night->at,
                         .raised_at = clock_epoch()};
    if (!contrast.count)
        return finding;
    notify(review->workspace->notifier, NOTICE_EVENT, "%s: it seems that %s; measuring that again", finding->watch,
           suspicion);
    const Experiment *experiment = measure(review, change, &contrast, error);
    Comparison result = experiment ? judge(arena, experiment, &contrast) : (Comparison){0};

    if (experiment && (result.broken || result.n < 2))
        error_set(error, ERROR_FAILED, "trials of experiment %s failed", experiment->id);
    if (result.broken || result.n < 2) {
        g_prefix_error(error, "could not confirm a loss\ndetail: It seems that %s.\n", suspicion);
        return NULL;
    }
    finding->experiment = experiment->id;
    finding->detail = arena_printf(arena, "Experiment %s measured the commits again, and found %s", experiment->id,
                                   change_with_bounds(arena, result.interval, false));
    if (result.verdict == STATS_SLOWER && fabs(result.interval.change) > review->night->matrix->margin) {
        finding->kind = FINDING_REGRESSION;
        finding->summary = summarise(arena, change, result.interval.change);
        finding->detail = explain(review, change, experiment, &result);
    }
    return finding;
}

static int by_clarity(const void *a, const void *b)
{
    const StatsEstimate *first = &(*(Change *const *)a)->size, *second = &(*(Change *const *)b)->size;
    double difference = fabs(second->mean / second->error) - fabs(first->mean / first->error);

    return (difference > 0) - (difference < 0);
}

static bool is_due(const Review *review, const Change *change)
{
    int clearer = 0;

    EACH (Change, other, review->suspects) {
        if (other == change)
            break;
        clearer += strcmp(other->series->variant, change->series->variant) == 0;
    }
    return clearer < MOST_CELLS_A_VARIANT && !change_finding(review->history, change);
}

bool confirm_night(const Workspace *workspace, const Experiment *night, GPtrArray *raised, GError **error)
{
    Review review = {workspace, night, .suspects = arena_list(workspace->arena)};

    if (experiment_is_tuning(night))
        return true;
    if (!(review.history =
              history_load(workspace->arena, workspace->store, night->matrix->name, HISTORY_NIGHTS, error)))
        return false;
    EACH (Change, change, review.history->changes) {
        if (strcmp(change->found->id, night->id) == 0 && change_is_worse(change) &&
            fabs(expm1(change->size.mean)) > night->matrix->margin)
            g_ptr_array_add(review.suspects, change);
    }
    g_ptr_array_sort(review.suspects, by_clarity);
    EACH (Change, change, review.suspects) {
        if (!is_due(&review, change))
            continue;
        Finding *finding = try_change(&review, change, error);

        if (!finding || !store_add_finding(workspace->store, finding, error))
            return false;
        g_ptr_array_add(review.history->findings, finding);
        g_ptr_array_add(raised, finding);
    }
    return true;
}
