#include "harness/commitfest/entry.h"

#include <math.h>
#include <string.h>

#include "harness/analysis/analysis.h"
#include "harness/base/text.h"
#include "harness/base/units.h"
#include "harness/commitfest/template.h"
#include "harness/history/automatic.h"

/* An entry may take this many times as long as one step of a build may. */
#define STEPS_ALLOWED 3
#define DETAIL_LINES 20

const char *const outcome_names[] = {
    "different result", "crashes",     "hangs",          "slower",  "faster",  "unclear", "same", "fails",
    "does not build",   "not reached", "does not apply", "no code", "waiting", NULL};

typedef struct {
    const Workspace *workspace;
    const Matrix *template;
    const GPtrArray *picked;
    StoredEntry *entry;
} Subject;

static void decide(const Subject *subject, Outcome outcome, const char *detail)
{
    Arena *arena = subject->workspace->arena;

    subject->entry->outcome = outcome_names[outcome];
    subject->entry->detail = arena_take(arena, text_last_lines(detail, DETAIL_LINES));
}

/* Decides, if the entry's runs failed in a cell where the base's did not. */
static void blame_runs(const Subject *subject, const Analysis *analysis)
{
    Outcome worst = OUTCOME_WAITING;

    EACH (Failure, failure, analysis->failures) {
        Outcome outcome = failure->status == TRIAL_HUNG      ? OUTCOME_HANGS
                          : failure->status == TRIAL_ABORTED ? OUTCOME_FAILS
                                                             : OUTCOME_CRASHES;
        bool shared = false;

        EACH (Failure, other, analysis->failures)
            shared |= other->variant->index == 0 && other->cell == failure->cell;
        if (!shared && outcome < worst)
            decide(subject, worst = outcome, failure->error ? failure->error : "");
    }
}

static void blame(const Subject *subject, const Analysis *analysis)
{
    const Experiment *experiment = analysis->experiment;
    const Variant *unbuilt = automatic_unbuilt(experiment);

    EACH (Build, build, unbuilt && unbuilt->index > 0 ? experiment->builds : NULL) {
        if (build->error)
            decide(subject, automatic_compiled(experiment, unbuilt) ? OUTCOME_FAILS : OUTCOME_UNBUILT, build->error);
    }
    blame_runs(subject, analysis);
}

/* NULL after an error. If the entry failed, it has its outcome. */
static const Analysis *measure(const Subject *subject, ExperimentKind kind, const char *salt, GError **error)
{
    const Workspace *workspace = subject->workspace;
    const Matrix *template = subject->template;
    Design design = {kind,
                     sweep_entry_matrix(workspace->arena, template, subject->entry->number, subject->picked, error),
                     subject->picked};
    CancelToken limit = {cancel_current(), .deadline = clock_seconds() + STEPS_ALLOWED * template->prepare_timeout};
    g_autoptr(GError) failure = NULL;
    Experiment *experiment = NULL;
    const VariantSpec *refused = NULL;

    if (!design.matrix)
        return NULL;
    cancel_follow(&limit);
    automatic_measure(workspace, &design, &experiment, &refused, salt, template->source.base, &failure);
    cancel_follow(limit.parent);
    if (!interrupt_check(error))
        return NULL;
    const Analysis *analysis =
        experiment ? analysis_new(workspace->arena, experiment, experiment_metric(experiment)) : NULL;

    subject->entry->experiment =
        experiment && store_find(workspace->store, workspace->arena, experiment->id, NULL) ? experiment->id : NULL;
    if (analysis)
        blame(subject, analysis);
    if (!subject->entry->outcome && error_is(failure, ERROR_INTERRUPTED) && clock_seconds() >= limit.deadline)
        decide(subject, OUTCOME_FAILS, "It ran out of the time for one entry.");
    if (!subject->entry->outcome && error_is(failure, ERROR_INPUT) && !(experiment && automatic_unbuilt(experiment)))
        decide(subject, OUTCOME_FAILS, failure->message);
    if (failure && !subject->entry->outcome)
        g_propagate_error(error, g_steal_pointer(&failure));
    return *error ? NULL : analysis;
}

static bool is_finding(const Analysis *analysis, const Comparison *row, StatsVerdict verdict)
{
    return row->verdict == verdict && fabs(row->interval.change) > analysis->experiment->matrix->margin;
}

/* Whether some row has this finding in both, which may be the same. */
static bool both_find(const Analysis *first, const Analysis *second, StatsVerdict verdict)
{
    EACH (Comparison, one, first->comparisons) {
        EACH (Comparison, other, second->comparisons) {
            if (other->cell == experiment_find_cell(second->experiment, one->cell) && is_finding(first, one, verdict) &&
                is_finding(second, other, verdict))
                return true;
        }
    }
    return false;
}

static Outcome agreed(const Analysis *first, const Analysis *second)
{
    const Overview *overview = list_at(second->overviews, 0);

    if (answers_differ(first->differences, list_at(first->experiment->variants, 1)) &&
        answers_differ(second->differences, overview->variant))
        return OUTCOME_WRONG;
    if (both_find(first, second, STATS_SLOWER))
        return OUTCOME_SLOWER;
    if (both_find(first, second, STATS_FASTER))
        return OUTCOME_FASTER;
    return overview->cells && overview->verdicts[STATS_SAME] == overview->cells ? OUTCOME_SAME : OUTCOME_UNCLEAR;
}

/* The second experiment is the one that is shown, since it was not chosen for being extreme. */
bool entry_measure(const Workspace *workspace, const Matrix *template, const GPtrArray *picked, StoredEntry *entry,
                   GError **error)
{
    Subject subject = {workspace, template, picked, entry};

    entry->outcome = NULL;
    const Analysis *first = measure(&subject, KIND_ENTRY, "", error), *second = first;

    if (first && !entry->outcome && agreed(first, first) <= OUTCOME_FASTER) {
        notify(workspace->notifier, NOTICE_EVENT, "entry %d: measuring again on fresh builds, to confirm \"%s\"",
               entry->number, outcome_names[agreed(first, first)]);
        second = measure(&subject, KIND_RECHECK, first->experiment->id, error);
    }
    if (second && !entry->outcome) {
        Outcome outcome = agreed(first, second);

        decide(&subject, outcome,
               first == second             ? ""
               : outcome <= OUTCOME_FASTER ? "Two measurements agree, each on builds of its own. This is the second."
                                           : "A finding of a first measurement was not confirmed. This is the second.");
    }
    return !*error;
}
