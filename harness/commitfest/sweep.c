#include "harness/commitfest/sweep.h"

#include <string.h>

#include "harness/base/text.h"
#include "harness/base/units.h"
#include "harness/commitfest/entry.h"
#include "harness/commitfest/template.h"
#include "harness/matrix/edit.h"
#include "harness/reach/pick.h"

/* After so many entries in a row that failed through no fault of their own, the trouble is the host's or the base's. */
#define MOST_MISHAPS 3

/* An entry that is to be measured. The ChangeReach comes first, since reach_count() takes a list of those. */
typedef struct {
    ChangeReach change;
    StoredEntry entry;
    const char *fingerprint;
} Pending;

typedef struct {
    const Workspace *workspace;
    Matrix *template;
    Source *source;
    Revision base;
    const char *fingerprint;
    GPtrArray *stored, *pending; /* StoredEntry, Pending */
} Sweeping;

/* An outcome with a fingerprint stands until that changes. One without is looked at again next time. */
static bool put(const Sweeping *sweep, StoredEntry *entry, Outcome outcome, const char *detail, const char *fingerprint,
                GError **error)
{
    entry->outcome = outcome_names[outcome];
    entry->detail = detail;
    entry->fingerprint = fingerprint;
    entry->checked_at = clock_epoch();
    return store_put_entry(sweep->workspace->store, entry, error);
}

static StoredEntry *stored_entry(const Sweeping *sweep, int number)
{
    EACH (StoredEntry, entry, sweep->stored) {
        if (entry->number == number)
            return entry;
    }
    return NULL;
}

/* cfbot puts each entry on a new master every few days, so an entry is known by its own lines and not by its commit. */
static bool look_at(Sweeping *sweep, int number, const Changes *changes, GError **error)
{
    Arena *arena = sweep->workspace->arena;
    g_autoptr(Arena) scratch = arena_new();
    const ChangedCode *own = changed_code(scratch, sweep->source, changes->base.tree, changes->tip.tree, true, error);
    StoredEntry *known = stored_entry(sweep, number);
    Pending *pending = ARENA_NEW(arena, Pending, 1);

    if (!own)
        return false;
    pending->entry = (StoredEntry){number, changes->version, changes->title, .base = sweep->base.commit};
    pending->fingerprint = arena_printf(arena, "%.32s%.32s", own->fingerprint, sweep->fingerprint);
    if (known && strcmp(known->fingerprint, pending->fingerprint) == 0) {
        known->version = changes->version;
        known->title = changes->title;
        return store_put_entry(sweep->workspace->store, known, error);
    }
    if (!own->any)
        return put(sweep, &pending->entry, OUTCOME_NO_CODE, "It changes only documents, tests or comments.",
                   pending->fingerprint, error);
    const char *tree = source_rebase(sweep->source, changes, &sweep->base);

    if (!tree || strcmp(tree, sweep->base.tree) == 0)
        return put(sweep, &pending->entry, tree ? OUTCOME_NO_CODE : OUTCOME_CONFLICTS,
                   arena_printf(arena, tree ? "It is in %s already." : "It conflicts with %s.", sweep->base.label), "",
                   error);
    pending->change =
        (ChangeReach){"patched", .code = changed_code(arena, sweep->source, sweep->base.tree, tree, true, error)};
    g_ptr_array_add(sweep->pending, pending);
    return pending->change.code && put(sweep, &pending->entry, OUTCOME_WAITING, "", "", error);
}

/* A branch that cannot be read costs only itself, unless the user named it. A committed entry's has no patches. */
static bool look_at_all(Sweeping *sweep, const GArray *numbers, bool named, GError **error)
{
    for (guint i = 0; i < numbers->len; i++) {
        int number = g_array_index(numbers, int, i);
        StoredEntry unread = {number, "", "", .base = sweep->base.commit};
        g_autoptr(GError) cause = NULL;
        Changes changes;

        if (!interrupt_check(error))
            return false;
        if (source_commitfest(sweep->source, number, &changes, named ? error : &cause)
                ? !look_at(sweep, number, &changes, error)
                : named || !put(sweep, &unread, error_is(cause, ERROR_INPUT) ? OUTCOME_NO_CODE : OUTCOME_FAILS,
                                cause->message, "", error))
            return false;
    }
    return true;
}

static bool forget_closed(const Sweeping *sweep, GArray *numbers, GError **error)
{
    EACH (StoredEntry, entry, sweep->stored) {
        bool open = false;

        for (guint i = 0; i < numbers->len; i++)
            open |= g_array_index(numbers, int, i) == entry->number;
        if (!open && !store_delete_entry(sweep->workspace->store, entry->number, error))
            return false;
    }
    return true;
}

static double best_rate(const Pending *pending)
{
    return pending->change.workloads->len ? ((WorkloadReach *)list_at(pending->change.workloads, 0))->rate : 0;
}

static int by_promise(const void *a, const void *b)
{
    double first = best_rate(*(Pending *const *)a), second = best_rate(*(Pending *const *)b);

    return (second > first) - (second < first);
}

static const char *describe_unreached(Arena *arena, const ChangeReach *change)
{
    GPtrArray *names = arena_list(arena);

    EACH (ChangedFile, file, change->code->files) {
        EACH (CFunction, function, file->functions)
            g_ptr_array_add(names, (void *)function->name);
    }
    if (!names->len)
        return "It changes no function that the base has.";
    return arena_printf(arena, "No workload runs what it changes in %s.", arena_take(arena, text_join(names, ", ")));
}

/* Each entry's experiments are freed once its outcome is stored. */
static bool measure(const Sweeping *sweep, Pending *pending, GError **error)
{
    g_autoptr(Arena) arena = arena_new();
    Workspace own = {arena, sweep->workspace->store, sweep->workspace->notifier};
    StoredEntry entry = pending->entry;

    notify(own.notifier, NOTICE_EVENT, "entry %d: %s", entry.number, entry.title);
    if (!entry_measure(&own, sweep->template, reach_pick(arena, &pending->change), &entry, error))
        return false;
    notify(own.notifier, NOTICE_EVENT, "entry %d: %s", entry.number, entry.outcome);
    return put(sweep, &entry, (Outcome)text_index(outcome_names, entry.outcome), entry.detail, pending->fingerprint,
               error);
}

/* An entry whose lines run most often is likeliest to show an effect, and goes first. */
static bool measure_all(const Sweeping *sweep, GError **error)
{
    int mishaps = 0;

    g_ptr_array_sort(sweep->pending, by_promise);
    EACH (Pending, pending, sweep->pending) {
        if (best_rate(pending) == 0 &&
            !put(sweep, &pending->entry, OUTCOME_UNREACHED,
                 describe_unreached(sweep->workspace->arena, &pending->change), pending->fingerprint, error))
            return false;
    }
    EACH (Pending, pending, sweep->pending) {
        g_autoptr(GError) cause = NULL;

        if (best_rate(pending) == 0 || measure(sweep, pending, &cause)) {
            mishaps = 0;
            continue;
        }
        if (!interrupt_check(error) || !put(sweep, &pending->entry, OUTCOME_WAITING, cause->message, "", error))
            return false;
        if (++mishaps == MOST_MISHAPS) {
            g_propagate_error(error, g_steal_pointer(&cause));
            return false;
        }
        notify(sweep->workspace->notifier, NOTICE_WARNING, "entry %d is left for the next sweep: %s",
               pending->entry.number, cause->message);
    }
    return true;
}

/* The base is pinned, so that a fetch during the sweep moves nothing. */
static bool pin_base(Sweeping *sweep, GError **error)
{
    Matrix *template = sweep->template;
    Arena *arena = sweep->workspace->arena;

    if (!(!template->source.base && source_resolve(sweep->source, "master", &sweep->base, NULL)) &&
        !source_resolve(sweep->source, template->source.base, &sweep->base, error))
        return false;
    if (!sweep->base.commit)
        return error_at(error, template->source.origin, "a sweep needs a git repository with cfbot's branches");
    template->source.base = arena_copy(arena, sweep->base.commit);
    matrix_put_text(arena, template->document, "source.base", template->source.origin, template->source.base);
    return true;
}

static bool prepare(Sweeping *sweep, const GArray *named, GError **error)
{
    if (!pin_base(sweep, error) ||
        !(sweep->stored = store_entries(sweep->workspace->store, sweep->workspace->arena, error)))
        return false;
    if (named->len)
        return look_at_all(sweep, named, true, error);
    g_autoptr(GArray) numbers = source_entries(sweep->source);

    if (!numbers->len)
        return error_at(error, sweep->template->source.origin,
                        "the repository has no branch such as cf/1234\nhint: Make one that has: git clone "
                        "--mirror " COMMITFEST_REMOTE);
    return look_at_all(sweep, numbers, false, error) && forget_closed(sweep, numbers, error);
}

bool sweep_run(const Workspace *workspace, Matrix *template, const GArray *numbers, double seconds, GError **error)
{
    CancelToken budget = {cancel_current(), .deadline = seconds > 0 ? clock_seconds() + seconds : 0};
    g_autoptr(Source) source = resolve_source(template, workspace->notifier, error);
    Sweeping sweep = {workspace, template, source, .fingerprint = sweep_fingerprint(workspace->arena, template),
                      .pending = arena_list(workspace->arena)};

    if (!source || !prepare(&sweep, numbers, error))
        return false;
    notify(workspace->notifier, NOTICE_EVENT, "%u %s to be looked at, on %s", sweep.pending->len,
           sweep.pending->len == 1 ? "entry is" : "entries are", sweep.base.label);
    if (!sweep.pending->len)
        return true;
    cancel_follow(&budget);
    bool ok = reach_count(workspace->arena, template, SWEEP_BASE, true, sweep.pending, workspace->notifier, error) &&
              measure_all(&sweep, error);

    cancel_follow(budget.parent);
    if (ok || !error_is(*error, ERROR_INTERRUPTED) || !interrupt_check(NULL))
        return ok;
    g_clear_error(error);
    notify(workspace->notifier, NOTICE_EVENT, "the budget is spent; the next sweep goes on from here");
    return true;
}
