#include "harness/history/bisect.h"

#include <math.h>
#include <string.h>

#include "harness/base/text.h"
#include "harness/history/remeasure.h"

#define DEFAULT_MAX_BLOCKS 28

const char *const step_result_names[] = {"good", "bad", "unclear", "skipped", "same", "guilty", "range", "unconfirmed"};

typedef struct {
    const Workspace *workspace;
    const BisectRequest *request;
    Bisection *bisection;
    Source *source;
    const Experiment *from; /* the request's night, if any, and then the experiment that compared the ends */
    const char *variant;
    const Cell *cell;
    double whole; /* the log ratio of the change that is looked for */
    bool *skipped;
    const char *base; /* the commit that hosts get whole: a night's, which they have, or else the oldest */
} Search;

static const Commit *commit_at(const Search *search, int index)
{
    return list_at(search->bisection->commits, index);
}

static bool list_commits(Search *search, GError **error)
{
    const Workspace *workspace = search->workspace;
    const BisectRequest *request = search->request;
    Bisection *bisection = search->bisection;
    Revision good, bad;

    search->source = arena_own(workspace->arena, resolve_source(request->design.matrix, workspace->notifier, error),
                               (GDestroyNotify)source_free);
    if (!search->source || !source_resolve(search->source, request->good, &good, error) ||
        !source_resolve(search->source, request->bad, &bad, error))
        return request->night && resolve_suggest_move(error);
    bisection->commits = source_commits(search->source, good.commit, bad.commit, error);
    if (!bisection->commits)
        return false;
    if (strcmp(commit_at(search, 0)->id, good.commit) != 0)
        notify(workspace->notifier, NOTICE_WARNING,
               "%s is on another branch, so the search starts where that left, at %.12s", good.label,
               commit_at(search, 0)->id);
    search->base =
        request->night ? ((Variant *)list_at(request->night->variants, 0))->commit : commit_at(search, 0)->id;
    bisection->bad = list_length(bisection->commits) - 1;
    search->skipped = ARENA_NEW(workspace->arena, bool, bisection->commits->len);
    notify(workspace->notifier, NOTICE_EVENT, "bisecting %d commit%s", bisection->bad, plural(bisection->bad));
    return true;
}

static bool differs(const Comparison *comparison)
{
    return comparison->verdict == STATS_FASTER || comparison->verdict == STATS_SLOWER;
}

/* The change in widths of its interval. Any cell with a verdict is clearer than any without. */
static double clarity(const Comparison *comparison)
{
    const StatsInterval *interval = &comparison->interval;
    double widths = fabs(log1p(interval->change)) / fmax(log1p(interval->high) - log1p(interval->low), 1e-12);

    if (comparison->broken || isnan(interval->low))
        return -INFINITY;
    return differs(comparison) ? widths : widths - 1;
}

static Comparison clearest(Arena *arena, const Experiment *experiment)
{
    const TrialIndex *index = trial_index_new(arena, experiment);
    Comparison best = {0};

    EACH (Cell, cell, experiment->cells) {
        Comparison comparison =
            compare_pair(index, cell, list_at(experiment->variants, 1), list_at(experiment->variants, 0),
                         experiment_metric(experiment), experiment->comparisons);

        if (!best.cell || clarity(&comparison) > clarity(&best))
            best = comparison;
    }
    return best;
}

/*
 * Why the commit itself is to blame for a failure, or NULL if it is not. A host that is down must not get commits
 * skipped.
 */
static const char *skip_reason(const Experiment *experiment, bool commit_refused, const GError *failure)
{
    const Variant *unbuilt = experiment ? automatic_unbuilt(experiment) : NULL;

    if (unbuilt && unbuilt->index == 1 && error_is(failure, ERROR_FAILED))
        return automatic_compiled(experiment, unbuilt) ? "it cannot make its data" : "it does not build";
    return commit_refused && error_is(failure, ERROR_INPUT) ? "the variant does not apply to it" : NULL;
}

/*
 * Compares two commits. A step that could not be measured gets a note. Only a middle commit, which has a threshold, may
 * be skipped for not building.
 */
static BisectStep *measure(Search *search, int against, int commit, double threshold, const char *stage, GError **error)
{
    Arena *arena = search->workspace->arena;
    BisectStep *step = ARENA_NEW(arena, BisectStep, 1);
    g_autoptr(GError) failure = NULL;

    *step = (BisectStep){commit_at(search, commit), commit_at(search, against), .result = STEP_SKIPPED};
    VariantCopy sides[] = {{arena_printf(arena, "%.10s", step->against->id), search->variant, step->against->id},
                           {arena_printf(arena, "%.10s", step->commit->id), search->variant, step->commit->id}};
    int most = search->request->max_blocks ? search->request->max_blocks
                                           : MAX(search->request->design.matrix->blocks.max, DEFAULT_MAX_BLOCKS);
    Remeasure again = {.kind = KIND_BISECT,
                       .variants = sides,
                       .n_variants = 2,
                       .measured = search->from,
                       .cell = search->cell,
                       .blocks = {.max = most, .threshold = threshold}};
    Design from = search->from ? experiment_design(search->from) : search->request->design;
    const Design *design = remeasure_design(arena, &from, &again, error);
    Experiment *experiment = NULL;
    const VariantSpec *refused = NULL;

    if (!design)
        return NULL;
    if (automatic_measure(search->workspace, design, &experiment, &refused,
                          arena_printf(arena, "%s\n%s", stage, search->request->salt), search->base, &failure)) {
        step->comparison = clearest(arena, experiment);
        step->note = clarity(&step->comparison) > -INFINITY ? NULL : "its trials failed";
    } else {
        if (threshold > 0)
            step->note = skip_reason(experiment, refused == list_at(design->matrix->variants, 1), failure);
        if (!step->note) {
            g_propagate_error(error, g_steal_pointer(&failure));
            return NULL;
        }
    }
    if (!search->bisection->steps->len) {
        search->from = experiment;
        search->variant = sides[0].name;
        search->cell = step->comparison.cell;
    }
    step->experiment = experiment ? experiment->id : NULL;
    g_ptr_array_add(search->bisection->steps, step);
    return step;
}

/* The commit nearest to the middle that is not skipped, or -1. */
static int choose(const Search *search)
{
    int good = search->bisection->good, bad = search->bisection->bad, best = -1;

    g_assert(0 <= good && good <= bad && bad < list_length(search->bisection->commits));
    for (int i = good + 1; i < bad; i++) {
        if (!search->skipped[i] && (best < 0 || ABS(2 * i - good - bad) < ABS(2 * best - good - bad)))
            best = i;
    }
    return best;
}

static bool goes_the_same_way(const Search *search, const Comparison *comparison)
{
    return differs(comparison) && comparison->interval.change * search->whole > 0;
}

/*
 * A commit is bad if it shows more than half of the whole change. If it shows about half, the search goes on for that
 * part of the change alone.
 */
static StepResult classify(Search *search, const Comparison *comparison)
{
    double low = log1p(comparison->interval.low) / search->whole,
           high = log1p(comparison->interval.high) / search->whole;

    if (fmax(low, high) < 0.5)
        return STEP_GOOD;
    if (fmin(low, high) > 0.5)
        return STEP_BAD;
    if (!goes_the_same_way(search, comparison))
        return STEP_UNCLEAR;
    search->whole = log1p(comparison->interval.change);
    return STEP_BAD;
}

/* Each commit is compared with the oldest, so that no step builds on another's error. */
static bool narrow_down(Search *search, GError **error)
{
    Bisection *bisection = search->bisection;

    for (int middle; (middle = choose(search)) >= 0;) {
        BisectStep *step = measure(search, 0, middle, fmax(fabs(expm1(search->whole / 2)), 1e-5), "step", error);

        if (!step)
            return false;
        search->skipped[middle] = step->note != NULL;
        if (!step->note)
            step->result = classify(search, &step->comparison);
        notify(search->workspace->notifier, NOTICE_EVENT, "commit %.12s is %s%s%s", step->commit->id,
               step_result_names[step->result], step->note ? ": " : "", or_empty(step->note));
        if (step->result == STEP_UNCLEAR) {
            bisection->outcome = BISECT_UNCLEAR;
            return true;
        }
        bisection->good = step->result == STEP_GOOD ? middle : bisection->good;
        bisection->bad = step->result == STEP_BAD ? middle : bisection->bad;
    }
    return true;
}

/*
 * Compares the last two commits in fresh blocks. The blocks by which the search chose them would overstate the change.
 */
static bool confirm(Search *search, GError **error)
{
    Bisection *bisection = search->bisection;
    BisectStep *step = measure(search, bisection->good, bisection->bad, 0, "confirmation", error);

    if (!step)
        return false;
    if (!goes_the_same_way(search, &step->comparison))
        bisection->outcome = BISECT_UNCONFIRMED;
    else if (bisection->bad - bisection->good > 1)
        bisection->outcome = BISECT_SKIPPED;
    step->result = bisection->outcome == BISECT_FOUND     ? STEP_GUILTY
                   : bisection->outcome == BISECT_SKIPPED ? STEP_RANGE
                                                          : STEP_UNCONFIRMED;
    return true;
}

Bisection *bisect_run(const Workspace *workspace, const BisectRequest *request, GError **error)
{
    Bisection *bisection = ARENA_NEW(workspace->arena, Bisection, 1);
    Search search = {.workspace = workspace,
                     .request = request,
                     .bisection = bisection,
                     .from = request->night,
                     .variant = request->variant,
                     .cell = request->cell};

    bisection->steps = arena_list(workspace->arena);
    if (!list_commits(&search, error))
        return NULL;
    BisectStep *ends = measure(&search, 0, bisection->bad, 0, "ends", error);

    if (ends && ends->note)
        error_set(error, ERROR_FAILED,
                  "the ends could not be compared, since trials failed\nhint: See the report of experiment %s.",
                  ends->experiment);
    if (!ends || ends->note)
        return NULL;
    ends->result = differs(&ends->comparison)               ? STEP_BAD
                   : ends->comparison.verdict == STATS_SAME ? STEP_SAME
                                                            : STEP_UNCLEAR;
    if (!differs(&ends->comparison)) {
        bisection->outcome = BISECT_NO_CHANGE;
        return bisection;
    }
    search.whole = log1p(ends->comparison.interval.change);
    return narrow_down(&search, error) && (bisection->outcome != BISECT_FOUND || confirm(&search, error)) ? bisection
                                                                                                          : NULL;
}
