/* What a bisection starts from: a matrix and two revisions, or a change point of a history. */
#include "harness/history/bisect.h"

#include <math.h>
#include <string.h>

#include "harness/base/units.h"
#include "harness/history/history.h"

bool bisect_from_design(const Design *design, BisectRequest *request, GError **error)
{
    const Matrix *matrix = design->matrix;
    const VariantSpec *spec = request->variant ? named_find(matrix->variants, request->variant)
                                               : list_at(matrix->variants, matrix_baseline(matrix));

    if (!spec || spec->part)
        return error_at(error, "--variant", "the matrix has no variant \"%s\"", request->variant);
    request->design = *design;
    request->variant = spec->name;
    request->bad = request->bad ? request->bad : spec->rev ? spec->rev : matrix->source.base;
    return true;
}

/* The last commit before the change point, or NULL if the change is in the patch itself. */
static const char *commit_before(const Change *change)
{
    const char *commit = change->before ? change->before->commit : change->after->baseline_commit;

    return g_strcmp0(commit, change->after->commit) != 0 ? commit : NULL;
}

/*
 * Higher is better: a regression in the cell that confirmed it, then in another cell, then an unjudged change, then a
 * dismissed one.
 */
static int rank(const History *history, const Change *change)
{
    const Finding *finding = change_finding(history, change);

    if (!finding)
        return 1;
    if (finding->kind != FINDING_REGRESSION)
        return 0;
    return 2 + (strcmp(finding->place, history_place(history->arena, &change->series->cell)) == 0);
}

static const Change *choose_change(const History *history, const char *variant)
{
    const Change *best = NULL;

    EACH (Change, change, history->changes) {
        if (commit_before(change) && (!variant || strcmp(variant, change->series->variant) == 0) &&
            (!best || rank(history, change) >= rank(history, best)))
            best = change;
    }
    return best;
}

bool bisect_from_history(const Workspace *workspace, const char *name, BisectRequest *request, GError **error)
{
    const History *history = history_load(workspace->arena, workspace->store, name, HISTORY_NIGHTS, error);
    const Change *change = history ? choose_change(history, request->variant) : NULL;

    if (history && !change)
        return error_set(error, ERROR_INPUT,
                         "%s \"%s\"\nhint: To bisect any range: pgjoust bisect MATRIX --good REV --bad REV",
                         history->nights->len ? "no change point lies between two commits in the history of"
                                              : "nightly has run no matrix named",
                         name);
    if (!change)
        return false;
    request->night =
        experiment_own(workspace->arena, store_load(workspace->store, change->after->night->id, KIND_ANY, error));
    if (!request->night)
        return false;
    request->design = experiment_design(request->night);
    request->variant = change->series->variant;
    request->cell = experiment_find_cell(request->night, &change->series->cell);
    request->good = commit_before(change);
    request->bad = change->after->commit;
    notify(workspace->notifier, NOTICE_EVENT, "looking for the change of %s in %s, of %s in %s, found on %s",
           format_change(expm1(change->size.mean)).text, metric_names[change->series->metric], request->variant,
           history_place(workspace->arena, request->cell), format_time(change->found->at).text);
    return true;
}
