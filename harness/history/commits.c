#include "harness/history/commits.h"

#include <string.h>

#include "harness/analysis/analysis.h"
#include "harness/analysis/gaps.h"
#include "harness/base/text.h"
#include "harness/base/units.h"
#include "harness/matrix/edit.h"
#include "harness/matrix/matrix.h"
#include "harness/model/change.h"
#include "harness/model/finding.h"
#include "harness/search/choose.h"
#include "harness/source/changed.h"

/* The place of a finding that is about one commit, which is its subject. */
#define COMMIT_PLACE "commit"

typedef struct {
    const Workspace *workspace;
    const Watch *watch;
    const Commit *parent, *commit;
    Finding *finding; /* lives longer than the workspace's arena */
    Arena *lasting;
} Step;

static Matrix *matrix_for(const Step *step, GError **error)
{
    Arena *arena = step->workspace->arena;
    const Matrix *matrix = step->watch->design->matrix;
    Node *document = node_copy(arena, matrix->document);

    matrix_replace_variants(
        arena, document,
        (VariantCopy[]){{.name = "parent", .commit = step->parent->id}, {.name = "commit", .commit = step->commit->id}},
        2);
    matrix_put_text(arena, document, "name", document->origin,
                    arena_printf(arena, "%.40s-%.10s", matrix->name, step->commit->id));
    Matrix *own = matrix_bind(arena, document, "/", matrix->files, error);

    if (own)
        matrix_keep_picks(own, matrix);
    return own;
}

/* Returns NULL after an error. Runs that fail, and results that differ, are one. */
static const Analysis *measure(const Step *step, const Design *design, const char *salt, GError **error)
{
    Experiment *experiment = NULL;
    const VariantSpec *refused = NULL;

    if (!automatic_measure(step->workspace, design, &experiment, &refused, salt, NULL, error))
        return NULL;
    const Analysis *analysis = analysis_new(step->workspace->arena, experiment, experiment_metric(experiment));
    bool differs = answers_differ(analysis->differences, list_at(experiment->variants, 1));

    step->finding->experiment = arena_copy(step->lasting, experiment->id);
    if (!differs && !list_length(analysis->failures))
        return analysis;
    error_set(error, ERROR_FAILED, "in experiment %s, %s", experiment->id,
              differs ? "its results differ from its parent's" : "some runs have failed");
    return NULL;
}

static void describe_loss(const Step *step, const Design *design, const Comparison *row)
{
    Finding *finding = step->finding;
    const char *sql = "";

    EACH (FoundCase, found, ((SearchFinding *)list_at(design->findings, 0))->cases)
        sql = strcmp(found->workload, row->cell->workload) == 0 ? found->sql : sql;
    finding->kind = FINDING_REGRESSION;
    finding->summary =
        arena_printf(step->lasting, "%s is slower than its parent by %s (%s) in %s", finding->summary,
                     metric_names[row->metric], format_change(row->interval.change).text, row->cell->workload);
    finding->detail = arena_printf(step->lasting, "Experiment %s has confirmed it: %s.%s%s", finding->experiment,
                                   change_with_bounds(step->lasting, row->interval, false), *sql ? "\n" : "", sql);
}

/* Among many commits some look slower by chance, so a loss counts only if it is counted too, or timed twice. */
static bool search_commit(const Step *step, GError **error)
{
    Design design = {.kind = KIND_ENTRY, .matrix = matrix_for(step, error)};

    if (!design.matrix || !search_choose(step->workspace, &design, error))
        return false;
    step->finding->detail = "Nothing runs what it changes";
    if (design.matrix->picks)
        return true;
    const Analysis *first = measure(step, &design, "", error), *second = first;

    design.kind = KIND_RECHECK;
    if (first && automatic_confirmed(first, first, STATS_SLOWER) && !automatic_is_borne_out(first, STATS_SLOWER))
        second = measure(step, &design, step->finding->experiment, error);
    if (!second)
        return false;
    const Comparison *loss = automatic_confirmed(first, second, STATS_SLOWER);
    const Gap *gap = list_length(second->gaps) ? list_at(second->gaps, 0) : NULL;

    if (loss)
        describe_loss(step, &design, loss);
    else
        step->finding->detail = arena_printf(step->lasting, "The search found no loss that the time confirms%s%s",
                                             gap ? ", but " : "", gap ? gap->text : "");
    return true;
}

/* From the last commit that was searched to the tip. If the branch no longer has that one, from the tip's parent. */
static const GPtrArray *commits_since(const Workspace *workspace, Source *source, const char *last, const char *tip,
                                      GError **error)
{
    Revision start;

    if (g_strcmp0(last, tip) == 0)
        return arena_list(workspace->arena);
    const GPtrArray *commits =
        last && source_resolve(source, last, &start, NULL) ? source_commits(source, start.commit, tip, NULL) : NULL;

    if (commits)
        return commits;
    if (last)
        notify(workspace->notifier, NOTICE_WARNING,
               "the branch no longer has commit %.12s, so only its newest commit is searched", last);
    return source_resolve(source, arena_printf(workspace->arena, "%s^", tip), &start, error)
               ? source_commits(source, start.commit, tip, error)
               : NULL;
}

static bool changes_code(Source *source, const Step *step)
{
    Revision before, after;

    if (!source_resolve(source, step->parent->id, &before, NULL) ||
        !source_resolve(source, step->commit->id, &after, NULL))
        return true;
    const ChangedCode *code = changed_code(step->workspace->arena, source, before.tree, after.tree, false, NULL);

    return !code || code->files->len || code->beyond;
}

/* A commit that cannot be built or run is a failure, and is not tried again. */
static bool take_commit(const Workspace *workspace, Watch *watch, Source *source, const Commit *parent,
                        const Commit *commit, GError **error)
{
    g_autoptr(Arena) arena = arena_new();
    Workspace own = {.arena = arena, .store = workspace->store, .notifier = workspace->notifier};
    Step step = {.workspace = &own,
                 .watch = watch,
                 .parent = parent,
                 .commit = commit,
                 .finding = ARENA_NEW(workspace->arena, Finding, 1),
                 .lasting = workspace->arena};
    g_autofree char *subject = text_printable(commit->subject);
    g_autoptr(GError) failure = NULL;

    *step.finding = (Finding){.watch = watch->name,
                              .kind = FINDING_DISMISSED,
                              .subject = arena_copy(workspace->arena, commit->id),
                              .place = COMMIT_PLACE,
                              .summary = arena_printf(workspace->arena, "commit %.12s (\"%s\")", commit->id, subject),
                              .detail = "It changes no code"};
    notify(workspace->notifier, NOTICE_EVENT, "%s: %s", watch->name, step.finding->summary);
    if (changes_code(source, &step) && !search_commit(&step, &failure)) {
        if (error_is(failure, ERROR_INTERRUPTED) || error_is(failure, ERROR_TRANSIENT)) {
            g_propagate_error(error, g_steal_pointer(&failure));
            return false;
        }
        step.finding->detail = "It could not be measured";
        watch_fail(workspace, watch, FINDING_FAILURE, arena_printf(workspace->arena, "at %s", commit->id),
                   arena_printf(arena, "commit %.12s: %s", commit->id, failure->message));
    }
    step.finding->raised_at = clock_epoch();
    if (step.finding->kind == FINDING_REGRESSION)
        g_ptr_array_add(watch->raised, step.finding);
    return store_add_finding(workspace->store, step.finding, error);
}

bool commits_search(const Workspace *workspace, Watch *watch, GError **error)
{
    const Matrix *matrix = watch->design->matrix;
    const GPtrArray *findings = store_findings(workspace->store, workspace->arena, watch->name, NULL, error);
    g_autoptr(Source) source = findings ? resolve_source(matrix, workspace->notifier, error) : NULL;
    const char *last = NULL;
    Revision tip;

    if (!source || !source_resolve(source, matrix->source.base, &tip, error))
        return false;
    if (!tip.commit)
        return error_at(error, matrix->source.origin, "to search each commit, the source must be a git repository");
    EACH (Finding, finding, findings)
        last = strcmp(finding->place, COMMIT_PLACE) == 0 ? finding->subject : last;
    const GPtrArray *commits = commits_since(workspace, source, last, tip.commit, error);

    for (int i = 1; i < list_length(commits); i++) {
        if (!take_commit(workspace, watch, source, list_at(commits, i - 1), list_at(commits, i), error))
            return false;
    }
    watch->outcome = commits && !commits->len ? "unchanged" : "measured";
    if (watch->failed)
        watch->outcome = "failed";
    watch->complete = commits != NULL;
    return commits;
}
