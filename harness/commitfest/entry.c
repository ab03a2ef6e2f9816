#include "harness/commitfest/entry.h"

#include <string.h>

#include "harness/analysis/analysis.h"
#include "harness/analysis/gaps.h"
#include "harness/base/text.h"
#include "harness/base/units.h"
#include "harness/commitfest/template.h"
#include "harness/history/automatic.h"
#include "harness/reach/pick.h"
#include "harness/runner/products.h"
#include "harness/runner/runner.h"

/* An entry may take this many times as long as one step of a build may. */
#define STEPS_ALLOWED 3
#define DETAIL_LINES 20

typedef struct {
    const Workspace *workspace;
    const Matrix *template;
    const Entry *entry;
    Searched chosen;  /* the workloads to time */
    bool reached;     /* they are known to run changed lines */
    bool out_of_time; /* the latest experiment was stopped at the limit for one entry */
    bool moved;       /* the branch has changed or gone since the sweep read it */
    Verdict verdict;  /* OUTCOME_WAITING until it is decided */
} Subject;

static bool is_decided(const Subject *subject)
{
    return subject->verdict.outcome != OUTCOME_WAITING;
}

static void decide(Subject *subject, Outcome outcome, const char *detail)
{
    subject->verdict.outcome = outcome;
    subject->verdict.detail = arena_take(subject->workspace->arena, text_last_lines(detail, DETAIL_LINES));
}

static int good_runs(const Analysis *analysis, const Cell *cell, int variant)
{
    int count = 0;

    EACH (Trial, trial, analysis->experiment->trials)
        count +=
            trial->variant == variant && trial_is_ok(trial) && experiment_cell_of(analysis->experiment, trial) == cell;
    return count;
}

/* A failure of the base in the same cell excuses the entry, unless the base had good runs too and the entry none. */
static bool is_entrys_fault(const Analysis *analysis, const Failure *failure)
{
    bool shared = false;

    EACH (Failure, other, analysis->failures)
        shared |= other->variant->index == 0 && other->cell == failure->cell;
    return failure->variant->index > 0 &&
           (!shared || (good_runs(analysis, failure->cell, 0) && !good_runs(analysis, failure->cell, 1)));
}

static void blame_runs(Subject *subject, const Analysis *analysis)
{
    EACH (Failure, failure, analysis->failures) {
        Outcome outcome = failure->status == TRIAL_HUNG      ? OUTCOME_HANGS
                          : failure->status == TRIAL_ABORTED ? OUTCOME_FAILS
                                                             : OUTCOME_CRASHES;

        if (outcome < subject->verdict.outcome && is_entrys_fault(analysis, failure)) {
            decide(subject, outcome, or_empty(failure->error));
            subject->verdict.measured = true;
        }
    }
}

/* Sets the entry's outcome if it failed to build or to make its data. */
static void blame_builds(Subject *subject, const Experiment *experiment)
{
    const Variant *unbuilt = automatic_unbuilt(experiment);

    EACH (Build, build, unbuilt && unbuilt->index > 0 ? experiment->builds : NULL) {
        if (build->error)
            decide(subject, automatic_compiled(experiment, unbuilt) ? OUTCOME_FAILS : OUTCOME_UNBUILT, build->error);
    }
}

/* Each experiment reads the branch anew, and a fetch may have moved it. */
static bool check_unmoved(Subject *subject, const Experiment *experiment, GError **error)
{
    const Variant *base = list_at(experiment->variants, 0), *patched = list_at(experiment->variants, 1);

    /* A template whose own variant changes the source gives other trees than the sweep has. */
    if (base->spec->rev || base->spec->patches->len || base->spec->constants->len ||
        strcmp(patched->tree, subject->entry->tree) == 0)
        return true;
    subject->moved = true;
    return error_set(error, ERROR_FAILED, "branch cf/%d has changed during the sweep", subject->entry->number);
}

/* The limit for one experiment. */
static CancelToken time_limit(const Subject *subject)
{
    return (CancelToken){.parent = cancel_current(),
                         .deadline = clock_seconds() + STEPS_ALLOWED * subject->template->prepare_timeout};
}

static void end_time_limit(Subject *subject, const CancelToken *limit, const GError *failure)
{
    cancel_follow(limit->parent);
    subject->out_of_time = error_is(failure, ERROR_INTERRUPTED) && clock_seconds() >= limit->deadline;
}

/* The design for an entry; number 0 gives the base against itself. Its matrix is NULL after an error. */
static Design design_of(const Subject *subject, ExperimentKind kind, int number, GError **error)
{
    Arena *arena = subject->workspace->arena;
    const Searched *chosen = &subject->chosen;

    return (Design){.kind = kind,
                    .matrix = sweep_entry_matrix(arena, subject->template, number, chosen, error),
                    .reaches = subject->reached ? chosen->picks : NULL,
                    .findings = chosen->finding && number ? arena_list_of(arena, chosen->finding) : NULL};
}

/* Sets the outcome if no host compiles the entry's lines, or if it installs the same files as the base. */
static void judge_products(Subject *subject, const Experiment *experiment)
{
    const Uncompiled *first = list_length(experiment->uncompiled) ? list_at(experiment->uncompiled, 0) : NULL;
    guint hosts = 0;

    EACH (Uncompiled, uncompiled, experiment->uncompiled)
        hosts += uncompiled->extent == UNCOMPILED_ALL && uncompiled->lines > 0;
    if (first && hosts == experiment->matrix->hosts->len)
        decide(subject, OUTCOME_UNCOMPILED,
               arena_printf(subject->workspace->arena, "The code that it changes is not compiled: %s.", first->cause));
    else if (products_are_equal(experiment))
        decide(subject, OUTCOME_NO_CODE,
               "Its build installs the same bytes as the base's. What it edits has no effect on this build. With other "
               "options or on another platform it may have one.");
}

/* Builds the base and the entry. Sets the outcome if the entry does not build, or if there is nothing to measure. */
static bool build(Subject *subject, GError **error)
{
    const Workspace *workspace = subject->workspace;
    Design design = design_of(subject, KIND_ENTRY, subject->entry->number, error);
    g_autoptr(GError) failure = NULL;
    g_auto(Trees) trees = {0};

    if (!design.matrix)
        return false;
    Experiment *experiment = resolve_new(workspace->arena, &design, workspace->notifier, &trees, &failure);

    if (experiment && check_unmoved(subject, experiment, &failure)) {
        CancelToken limit = time_limit(subject);

        cancel_follow(&limit);
        products_build(experiment, &trees, workspace->notifier, &failure);
        end_time_limit(subject, &limit, failure);
        blame_builds(subject, experiment);
    } else if (error_is(failure, ERROR_INPUT) && trees.refused == list_at(design.matrix->variants, 1)) {
        bool has_configure = source_has(trees.source, subject->entry->tree, "configure");

        decide(subject, has_configure ? OUTCOME_CONFLICTS : OUTCOME_UNBUILT, failure->message);
    } else if (!trees.refused) {
        subject->moved = true;
    }
    if (!failure)
        judge_products(subject, experiment);
    if (failure && !is_decided(subject))
        g_propagate_error(error, g_steal_pointer(&failure));
    return !*error;
}

/* Returns NULL after an error. If the entry's build or trials failed, this sets its outcome. */
static const Analysis *measure(Subject *subject, ExperimentKind kind, const char *salt, GError **error)
{
    const Workspace *workspace = subject->workspace;
    Design design = design_of(subject, kind, subject->entry->number, error);
    CancelToken limit = time_limit(subject);
    g_autoptr(GError) failure = NULL;
    Experiment *experiment = NULL;
    const VariantSpec *refused = NULL;

    if (!design.matrix)
        return NULL;
    cancel_follow(&limit);
    automatic_measure(workspace, &design, &experiment, &refused, salt, subject->template->source.base, &failure);
    end_time_limit(subject, &limit, failure);
    if (!interrupt_check(error) || (experiment && !check_unmoved(subject, experiment, error)))
        return NULL;
    const Analysis *analysis = NULL;

    if (experiment) {
        analysis = analysis_new(workspace->arena, experiment, experiment_metric(experiment));
        subject->verdict.experiment = store_find(workspace->store, workspace->arena, experiment->id, NULL);
        blame_builds(subject, experiment);
        blame_runs(subject, analysis);
    }
    if (failure && !is_decided(subject)) {
        g_propagate_error(error, g_steal_pointer(&failure));
        return NULL;
    }
    return analysis;
}

static Outcome agreed(const Analysis *first, const Analysis *second)
{
    const Overview *overview = list_at(second->overviews, 0);

    if (answers_differ(first->differences, list_at(first->experiment->variants, 1)) &&
        answers_differ(second->differences, overview->variant))
        return OUTCOME_WRONG;
    if (automatic_confirmed(first, second, STATS_SLOWER))
        return OUTCOME_SLOWER;
    if (automatic_confirmed(first, second, STATS_FASTER))
        return OUTCOME_FASTER;
    bool same = overview->cells && overview->verdicts[STATS_SAME] == overview->cells;

    return same && !gaps_concern(second, overview->variant) ? OUTCOME_SAME : OUTCOME_UNCLEAR;
}

/* Says what the counts show of an entry that no workload is known to run. */
static const char *describe_unreached(const Subject *subject)
{
    Arena *arena = subject->workspace->arena;
    const ChangeReach *change = &subject->entry->change;
    const SearchFinding *finding = subject->chosen.finding;
    GPtrArray *names = arena_list(arena);

    if (finding && finding->run_lines)
        return arena_printf(arena, "%d of its %d changed lines run, but only in SQL that the base cannot run.",
                            finding->run_lines, finding->changed_lines);
    if (finding && !finding->changed_lines && finding->all_counted)
        return "It edits only comments, names, declarations or tests, so it changes no line that can run.";
    if (!change->lines->len)
        return "Its build differs from the base's, but no changed line can be counted. That is so for macros, data and "
               "generators, a new name, and a comment that moves the lines below it.";
    EACH (ChangedFile, file, change->code->files) {
        EACH (CFunction, function, file->functions)
            g_ptr_array_add(names, (void *)function->name);
    }
    return arena_printf(arena, "No workload runs what it changes%s%s.%s", names->len ? " in " : "",
                        arena_take(arena, text_join(names, ", ")),
                        change->all_counted ? "" : " Its other changes cannot be counted.");
}

static bool needs_confirming(const Analysis *first)
{
    Outcome outcome = agreed(first, first);

    if (outcome == OUTCOME_SLOWER || outcome == OUTCOME_FASTER)
        return !automatic_is_borne_out(first, outcome == OUTCOME_SLOWER ? STATS_SLOWER : STATS_FASTER);
    return outcome == OUTCOME_WRONG;
}

/* The confirming experiment is the one shown. The first was selected for its large change, and so overstates it. */
static bool measure_and_confirm(Subject *subject, GError **error)
{
    Arena *arena = subject->workspace->arena;
    const Analysis *first = measure(subject, KIND_ENTRY, "", error), *second = first;
    const char *detail = "";

    if (first && !is_decided(subject) && needs_confirming(first)) {
        notify(subject->workspace->notifier, NOTICE_EVENT,
               "entry %d: measuring again on fresh builds, to confirm \"%s\"", subject->entry->number,
               outcome_names[agreed(first, first)]);
        second = measure(subject, KIND_RECHECK, first->experiment->id, error);
    }
    if (!second || is_decided(subject))
        return second;
    Outcome outcome = agreed(first, second);

    if (outcome <= OUTCOME_FASTER && first == second)
        detail = "The instructions and the time agree.";
    else if (outcome <= OUTCOME_FASTER)
        detail = "Two measurements agree, each on builds of its own. This is the second.";
    else if (first != second)
        detail = "A finding of a first measurement was not confirmed. This is the second.";
    /* Workloads that are not known to run the changed code can show an effect, but cannot rule one out. */
    subject->verdict.measured = subject->reached || outcome <= OUTCOME_FASTER;
    if (!subject->verdict.measured) {
        outcome = OUTCOME_UNCLEAR;
        detail = arena_printf(arena, "%s It was timed on general workloads, which may not run it. %s",
                              describe_unreached(subject), detail);
    }
    decide(subject, outcome, detail);
    return true;
}

/* If the search finds nothing to time, the workloads stay as they were chosen before it. */
static bool search(Subject *subject, GError **error)
{
    const Workspace *workspace = subject->workspace;
    const Matrix *matrix = sweep_entry_matrix(workspace->arena, subject->template, subject->entry->number, NULL, error);
    ChangeReach change = subject->entry->change;
    CancelToken limit = time_limit(subject);
    Searched searched = {0};

    change.variant = SWEEP_PATCHED;
    limit.deadline += subject->template->search;
    cancel_follow(&limit);
    bool ok =
        matrix && search_variant(workspace->arena, matrix, KIND_ENTRY, &change, workspace->notifier, &searched, error);

    end_time_limit(subject, &limit, *error);
    if (searched.fails_on_base) {
        decide(subject, OUTCOME_UNCLEAR,
               arena_printf(workspace->arena, "Its search fails on the base too: %s", (*error)->message));
        g_clear_error(error);
        return true;
    }
    if (ok && list_length(searched.workloads->children) + list_length(searched.picks) > 0) {
        subject->chosen = searched;
        subject->reached = true;
    }
    subject->chosen.finding = ok ? searched.finding : NULL;
    return ok;
}

/* Whether all the code that it changes is in lines that can run, and none of them runs on both sides. */
static bool is_unreached(const Subject *subject)
{
    const ChangeReach *change = &subject->entry->change;
    const SearchFinding *finding = subject->chosen.finding;

    if (subject->reached)
        return false;
    return finding ? finding->all_counted : change->lines->len && change->all_counted;
}

static bool try_entry(Subject *subject, GError **error)
{
    if (!build(subject, error) || (!is_decided(subject) && subject->template->picks && !search(subject, error)))
        return false;
    if (!is_decided(subject) && is_unreached(subject))
        decide(subject, OUTCOME_UNREACHED, describe_unreached(subject));
    return is_decided(subject) || measure_and_confirm(subject, error);
}

/* Whether the hosts can run the entry's workloads on the base alone. Nothing of that is stored. */
static bool base_runs(Subject *subject, GError **error)
{
    const Workspace *workspace = subject->workspace;
    Design design = design_of(subject, KIND_ENTRY, 0, error);
    g_auto(Trees) trees = {0};

    if (!design.matrix)
        return false;
    Experiment *experiment = resolve_new(workspace->arena, &design, workspace->notifier, &trees, error);

    if (!experiment)
        return false;
    g_autoptr(Store) store = store_open_scratch(error);

    if (!store || !store_add_experiment(store, experiment, error) ||
        !runner_run(experiment, &trees, store, workspace->notifier, error))
        return false;
    EACH (Trial, trial, experiment->trials) {
        if (!trial_is_ok(trial))
            return error_set(error, ERROR_FAILED, "a run of the base alone ended as \"%s\"\n%s",
                             trial_status_names[trial->status], trial->error);
    }
    return true;
}

/* Whether the entry may have caused `failure`. If it cannot have, as after an interrupt, `error` is set. */
static bool is_suspect(const Subject *subject, GError **failure, GError **error)
{
    if (!interrupt_check(error))
        return false;
    /* The user may have cancelled the entry's experiment. */
    if (!subject->moved && (subject->out_of_time || !error_is(*failure, ERROR_INTERRUPTED)))
        return true;
    g_propagate_error(error, g_steal_pointer(failure));
    return false;
}

/*
 * An entry can break its runs in ways that look like trouble with the host. The error is the entry's if it fails twice,
 * and the base runs alone after each failure. One that ran out of time gets no second try.
 */
static bool find_culprit(Subject *subject, GError **failure, GError **error)
{
    if (!is_suspect(subject, failure, error))
        return false;
    notify(subject->workspace->notifier, NOTICE_EVENT, "entry %d: trying the base alone, after this: %.*s",
           subject->entry->number, (int)strcspn((*failure)->message, "\n"), (*failure)->message);
    if (!base_runs(subject, error))
        return false;
    if (!subject->out_of_time) {
        g_clear_error(failure);
        if (try_entry(subject, failure))
            return true;
        if (!is_suspect(subject, failure, error) || !base_runs(subject, error))
            return false;
    }
    decide(subject, OUTCOME_FAILS,
           subject->out_of_time ? "It ran out of the time for one entry." : (*failure)->message);
    return true;
}

bool entry_judge(const Workspace *workspace, const Matrix *template, const Entry *entry, Verdict *verdict,
                 GError **error)
{
    Subject subject = {.workspace = workspace,
                       .template = template,
                       .entry = entry,
                       .chosen.picks = reach_pick(workspace->arena, &entry->change),
                       .verdict.outcome = OUTCOME_WAITING};
    g_autoptr(GError) failure = NULL;

    subject.reached = subject.chosen.picks->len > 0;
    if (!subject.reached)
        subject.chosen.picks = reach_pick_general(workspace->arena, &entry->change);
    if (!subject.chosen.picks->len)
        return error_set(error, ERROR_FAILED, "no workload runs on the base");
    if (!try_entry(&subject, &failure) && !find_culprit(&subject, &failure, error))
        return false;
    *verdict = subject.verdict;
    return true;
}
