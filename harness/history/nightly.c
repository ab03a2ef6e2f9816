#include "harness/history/nightly.h"

#include <string.h>

#include "harness/base/units.h"
#include "harness/history/commits.h"
#include "harness/history/confirm.h"
#include "harness/history/remeasure.h"

typedef struct {
    const Workspace *workspace;
    Watch *watch;
    const AutoExperiment *last; /* its latest night before this run, or NULL */
    bool retried;               /* that night was taken up in this run, and has trials */
} WatchRun;

static bool has_time(const WatchRun *run)
{
    if (interrupt_check(NULL))
        return true;
    run->watch->complete = false;
    run->watch->outcome = "left for next time";
    return false;
}

static void fail(const WatchRun *run, const GError *failure)
{
    if (!has_time(run))
        return;
    run->watch->outcome = "failed";
    watch_fail(run->workspace, run->watch, FINDING_FAILURE, NULL, failure->message);
}

/*
 * Raises the findings of a night, and closes it. A night that failed stays open for one more try, unless this was that
 * try.
 */
static void conclude(const WatchRun *run, const Experiment *night, const GError *failure, bool last_try)
{
    bool cancelled = night->state == STATE_CANCELLED;
    g_autoptr(GError) error = NULL;

    run->watch->outcome = cancelled ? "cancelled" : failure ? "failed" : "measured";
    watch_inspect(run->workspace, run->watch, night, cancelled ? NULL : failure);
    if (!confirm_night(run->workspace, night, run->watch->raised, &error)) {
        if (!has_time(run))
            return;
        if (!error_is(error, ERROR_INTERRUPTED))
            fail(run, error);
    }
    bool again = !last_try && ((failure && !cancelled) || (error && !error_is(error, ERROR_INTERRUPTED)));

    g_clear_error(&error);
    if (!again && !store_close_night(run->workspace->store, night->id, &error))
        fail(run, error);
}

static Experiment *load(const WatchRun *run, const char *id, GError **error)
{
    return experiment_own(run->workspace->arena, store_load(run->workspace->store, id, KIND_ANY, error));
}

/* Resumes the last night if it is still open. Returns whether a new night may follow. */
static bool finish_last(WatchRun *run)
{
    g_autoptr(GError) failure = NULL;
    Experiment *night = NULL;

    if (!run->last || run->last->closed)
        return true;
    if (!has_time(run))
        return false;
    run->watch->night = run->last->id;
    if (run->last->state == STATE_CANCELLED)
        night = load(run, run->last->id, &failure);
    else
        automatic_resume(run->workspace, run->last->id, run->watch->design->matrix->source.repo, NULL, &night,
                         &failure);
    run->retried = night && night->trials->len;
    if (!night)
        fail(run, failure);
    else if (!failure || has_time(run))
        conclude(run, night, failure, true);
    return night && interrupt_check(NULL);
}

/* Whether the last night has the same fingerprint. A failed night is measured again, but only once in a run. */
static bool is_unchanged(const WatchRun *run, const AutoExperiment *record)
{
    return run->last && strcmp(run->last->fingerprint, record->fingerprint) == 0 &&
           (run->retried || run->last->state == STATE_FINISHED || run->last->state == STATE_CANCELLED);
}

/* Skips an unchanged matrix. Its last night is inspected again, so that its failures are not cleared. */
static void skip(const WatchRun *run)
{
    g_autoptr(GError) error = NULL;
    const Experiment *night = load(run, run->watch->night = run->last->id, &error);

    if (!night) {
        fail(run, error);
        return;
    }
    if (!run->retried)
        run->watch->outcome = "unchanged";
    watch_inspect(run->workspace, run->watch, night, NULL);
    watch_clear(run->workspace, run->watch);
}

/* Whether the night can go on without this variant: it has patches, and is neither the reference nor the baseline. */
static bool is_droppable(const Design *design, const VariantSpec *spec)
{
    const Matrix *matrix = design->matrix;

    return design->kind != KIND_TUNE && !matrix->ablate && spec->patches->len && spec != list_at(matrix->variants, 0) &&
           spec != list_at(matrix->variants, matrix_baseline(matrix));
}

/*
 * Returns whether a patch is to blame for the failure. If so, it raises a finding, and sets `design` to one without
 * that variant, or to NULL if nothing would be left to compare.
 */
static bool drop(const WatchRun *run, const Design **design, const Trees *trees, const VariantSpec *spec,
                 const char *verb, const GError *failure)
{
    const Matrix *matrix = (*design)->matrix;
    Arena *arena = run->workspace->arena;
    Revision base;

    if (!is_droppable(*design, spec) ||
        !source_resolve(trees->source, spec->rev ? spec->rev : matrix->source.base, &base, NULL))
        return false;
    watch_fail(run->workspace, run->watch, FINDING_PATCH, spec->name,
               arena_printf(arena, "%s does not %s %s\n%s", spec->name, verb, base.label, failure->message));
    run->watch->outcome = "nothing left to measure";
    *design = matrix->variants->len > 2 ? remeasure_without(arena, *design, spec->name, NULL) : NULL;
    return true;
}

/* After a design could not be resolved. Returns one without the patch that is at fault, or NULL. */
static const Design *after_refusal(const WatchRun *run, const Design *design, const Trees *trees, const GError *failure)
{
    if (trees->refused && error_is(failure, ERROR_INPUT) &&
        drop(run, &design, trees, trees->refused, "apply to", failure))
        return design;
    fail(run, failure);
    return NULL;
}

/*
 * After a night has failed before its first trial. It is deleted, and a finding says why. Returns a design without the
 * patch that is at fault, or NULL.
 */
static const Design *after_early_failure(const WatchRun *run, const Design *design, const Experiment *night,
                                         const Trees *trees, const GError *failure)
{
    const Variant *unbuilt = automatic_unbuilt(night);

    store_delete_experiment(run->workspace->store, night->id, NULL);
    run->watch->night = NULL;
    if (unbuilt && drop(run, &design, trees, unbuilt->spec,
                        automatic_compiled(night, unbuilt) ? "make its data on" : "build on", failure))
        return design;
    run->watch->outcome = "failed";
    watch_inspect(run->workspace, run->watch, night, failure);
    return NULL;
}

/* If a patch is at fault, returns the design without its variant, to be tried next. Otherwise returns NULL. */
static const Design *try_design(const WatchRun *run, const Design *design)
{
    const Workspace *workspace = run->workspace;
    g_autoptr(GError) failure = NULL;
    g_auto(Trees) trees = {0};
    Experiment *night = resolve_new(workspace->arena, design, workspace->notifier, &trees, &failure);

    if (!night)
        return after_refusal(run, design, &trees, failure);

    AutoExperiment record = automatic_describe(workspace->arena, night, run->watch->name, "");

    if (is_unchanged(run, &record)) {
        skip(run);
        return NULL;
    }
    run->watch->night = night->id;
    if (launch_new(workspace, night, &trees, &record, &failure) != LAUNCH_FINISHED && !has_time(run))
        return NULL;
    if (failure && !error_is(failure, ERROR_INTERRUPTED) && !night->trials->len)
        return after_early_failure(run, design, night, &trees, failure);
    conclude(run, night, failure, false);
    if (interrupt_check(NULL) && !error_is(failure, ERROR_INTERRUPTED))
        watch_clear(workspace, run->watch);
    return NULL;
}

/* NULL if the matrix cannot run. */
static WatchRun *open_watch(const Workspace *workspace, Watch *watch)
{
    WatchRun *run = ARENA_NEW(workspace->arena, WatchRun, 1);
    g_autoptr(GError) error = NULL;

    *run = (WatchRun){.workspace = workspace, .watch = watch};
    watch->raised = arena_list(workspace->arena);
    watch->seen = arena_list(workspace->arena);
    watch->outcome = "failed";
    if (!watch->design) {
        watch_fail(workspace, watch, FINDING_FAILURE, watch->path, watch->unusable);
        return NULL;
    }
    watch_clear_file(workspace, watch);

    const GPtrArray *nights = store_nights(workspace->store, workspace->arena, watch->name, 1, &error);

    if (!nights) {
        fail(run, error);
        return NULL;
    }
    run->last = nights->len ? list_at(nights, 0) : NULL;
    return run;
}

/* A night that is dated in the future says nothing of how long its matrix has waited. */
static double waiting_since(const WatchRun *run)
{
    return run->last && run->last->created_at <= clock_epoch() ? run->last->created_at : 0;
}

/* The matrix that has waited longest goes first, so that each gets its turn when the budget is too small for all. */
static int by_waiting(const void *a, const void *b)
{
    double difference = waiting_since(*(WatchRun *const *)a) - waiting_since(*(WatchRun *const *)b);

    return (difference > 0) - (difference < 0);
}

static void start_night(const WatchRun *run)
{
    const Design *design = run->watch->design;
    g_autoptr(GError) failure = NULL;

    if (!design->matrix->picks) {
        while (design && has_time(run))
            design = try_design(run, design);
    } else if (has_time(run) && commits_search(run->workspace, run->watch, &failure)) {
        watch_clear(run->workspace, run->watch);
    } else if (failure) {
        fail(run, failure);
    }
}

void nightly_run(const Workspace *workspace, const GPtrArray *watches, double seconds)
{
    GPtrArray *runs = arena_list(workspace->arena), *ready = arena_list(workspace->arena);

    EACH (Watch, watch, watches) {
        WatchRun *run = open_watch(workspace, watch);

        if (run)
            g_ptr_array_add(runs, run);
    }
    /*
     * An unusable file may have the same name as another matrix. That matrix's night must not clear the file's failure.
     */
    EACH (WatchRun, run, runs) {
        EACH (Watch, watch, watches) {
            if (!watch->design)
                g_ptr_array_add(run->watch->seen, (void *)watch->path);
        }
    }
    g_ptr_array_sort(runs, by_waiting);
    CancelToken limit = {cancel_current(), .deadline = seconds > 0 ? clock_seconds() + seconds : 0};

    cancel_follow(&limit);
    EACH (WatchRun, run, runs) {
        if (finish_last(run))
            g_ptr_array_add(ready, run);
    }
    EACH (WatchRun, run, ready)
        start_night(run);
    cancel_follow(limit.parent);
}
