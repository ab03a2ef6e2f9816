#include "harness/commitfest/sweep.h"

#include "harness/base/units.h"
#include "harness/commitfest/listing.h"
#include "harness/commitfest/site.h"
#include "harness/commitfest/template.h"
#include "harness/matrix/edit.h"

/* After so many entries in a row that failed through no fault of their own, the trouble is the host's or the base's. */
#define MOST_MISHAPS 3

typedef struct {
    const Workspace *workspace;
    const Matrix *template;
    GPtrArray *pending; /* Pending */
    Board *board;
    Site *site; /* NULL without a dashboard */
} Sweeping;

static double best_rate(const Pending *pending)
{
    const GPtrArray *workloads = pending->entry.change.workloads;

    return workloads->len ? ((WorkloadReach *)list_at(workloads, 0))->rate : 0;
}

/*
 * Changes that were never tried go first, and then those that were tried longest ago. So no entry can use up the budget
 * sweep after sweep. Of new entries, the one whose lines run most often is likeliest to show an effect.
 */
static int by_turn(const void *a, const void *b)
{
    const Pending *first = *(Pending *const *)a, *second = *(Pending *const *)b;

    if (first->tried_at != second->tried_at)
        return first->tried_at < second->tried_at ? -1 : 1;
    return (best_rate(second) > best_rate(first)) - (best_rate(second) < best_rate(first));
}

/* A dashboard that cannot be written now does not stop the measuring. The sweep's end tries again. */
static bool record(const Sweeping *sweep, const StoredEntry *stored, GError **error)
{
    g_autoptr(GError) cause = NULL;

    if (!store_put_entry(sweep->workspace->store, stored, error))
        return false;
    board_put(sweep->board, stored);
    if (sweep->site && !site_update(sweep->site, stored->number, &cause))
        notify(sweep->workspace->notifier, NOTICE_WARNING, "the dashboard is out of date: %s", cause->message);
    return true;
}

/*
 * `mishap` is set if the entry could not be judged. The attempt is stored first, in case the sweep is killed during it.
 * An entry that is interrupted keeps its turn, unless it was the first and so had the whole budget.
 */
static bool take_turn(const Sweeping *sweep, const Pending *pending, GError **mishap, GError **error)
{
    g_autoptr(Arena) arena = arena_new();
    Workspace own = {.arena = arena, .store = sweep->workspace->store, .notifier = sweep->workspace->notifier};
    Verdict verdict = {.outcome = OUTCOME_WAITING, .detail = pending->stored.detail};
    StoredEntry stored = listing_result(arena, pending, &verdict);

    if (!interrupt_check(error) || !store_put_entry(own.store, &stored, error))
        return false;
    notify(own.notifier, NOTICE_EVENT, "entry %d: %s", stored.number, stored.title);
    if (entry_judge(&own, sweep->template, &pending->entry, &verdict, mishap)) {
        notify(own.notifier, NOTICE_EVENT, "entry %d: %s", stored.number, outcome_names[verdict.outcome]);
    } else if (interrupt_check(error)) {
        verdict.detail = (*mishap)->message;
    } else {
        if (pending != list_at(sweep->pending, 0))
            store_put_entry(own.store, &pending->stored, NULL);
        return false;
    }
    stored = listing_result(arena, pending, &verdict);
    return record(sweep, &stored, error);
}

static bool judge_all(const Sweeping *sweep, GError **error)
{
    const Workspace *workspace = sweep->workspace;
    int mishaps = 0;

    if (!sweep->pending->len)
        return true;
    if (!reach_count(workspace->arena, sweep->template, &(Covered){.variants = {SWEEP_BASE}}, true, sweep->pending,
                     workspace->notifier, error))
        return false;
    g_ptr_array_sort(sweep->pending, by_turn);
    EACH (Pending, pending, sweep->pending) {
        g_autoptr(GError) mishap = NULL;

        if (!take_turn(sweep, pending, &mishap, error))
            return false;
        mishaps = mishap ? mishaps + 1 : 0;
        if (mishaps == MOST_MISHAPS) {
            g_propagate_error(error, g_steal_pointer(&mishap));
            return false;
        }
        if (mishap)
            notify(workspace->notifier, NOTICE_WARNING, "entry %d is left for the next sweep: %s",
                   pending->entry.number, mishap->message);
    }
    return true;
}

/* Running out of the time budget ends the sweep without an error. */
static bool judge_within(const Sweeping *sweep, CancelToken *budget, GError **error)
{
    cancel_follow(budget);
    bool ok = judge_all(sweep, error);

    cancel_follow(budget->parent);
    if (ok || !error_is(*error, ERROR_INTERRUPTED) || !interrupt_check(NULL))
        return ok;
    g_clear_error(error);
    notify(sweep->workspace->notifier, NOTICE_EVENT, "the budget is spent; the next sweep goes on from here");
    return true;
}

/* The base is pinned, so that a fetch during the sweep moves nothing. */
static bool pin_base(Arena *arena, Source *source, Matrix *template, Revision *base, GError **error)
{
    bool has_master = !template->source.base && source_resolve(source, "master", base, NULL);

    if (!has_master && !source_resolve(source, template->source.base, base, error))
        return false;
    if (!base->commit)
        return error_at(error, template->source.origin, "a sweep needs a git repository with cfbot's branches");
    template->source.base = arena_copy(arena, base->commit);
    matrix_put_text(arena, template->document, "source.base", template->source.origin, template->source.base);
    return true;
}

const Board *sweep_run(const Workspace *workspace, Matrix *template, const SweepOptions *options, GError **error)
{
    CancelToken budget = {.parent = cancel_current(),
                          .deadline = options->seconds > 0 ? clock_seconds() + options->seconds : 0};
    double started_at = clock_epoch();
    g_autoptr(Source) source = resolve_source(template, workspace->notifier, error);
    Listing listing = {.workspace = workspace, .template = template, .source = source};
    Sweeping sweep = {.workspace = workspace, .template = template};

    if (!source || !pin_base(workspace->arena, source, template, &listing.base, error))
        return NULL;
    sweep.pending = listing_update(&listing, options->numbers, error);
    if (!sweep.pending)
        return NULL;
    sweep.board = board_load(workspace, template, &listing.base, started_at, error);
    if (!sweep.board)
        return NULL;
    if (options->dashboard) {
        sweep.site = site_open(sweep.board, options->dashboard, error);
        if (!sweep.site)
            return NULL;
    }
    notify(workspace->notifier, NOTICE_EVENT, "%u %s to be looked at, on %s", sweep.pending->len,
           sweep.pending->len == 1 ? "entry is" : "entries are", listing.base.label);
    bool ok = judge_within(&sweep, &budget, error);

    if (sweep.site && !site_finish(sweep.site, ok ? error : NULL))
        return NULL;
    return ok ? sweep.board : NULL;
}
