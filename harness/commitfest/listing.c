/*
 * A stored outcome holds while its fingerprint does. That is RULES, a hash of the entry's changes and one of the
 * matrix, and then:
 *
 *   nothing          for a measured outcome, which is kept when cfbot puts the same changes on a newer master;
 *   " on COMMIT"     for an outcome that holds for that base only;
 *   " tried"         for an entry that is still waiting, although a sweep worked on it at its `checked_at`.
 *
 * An empty fingerprint never holds.
 */
#include "harness/commitfest/listing.h"

#include <string.h>

#include "harness/base/units.h"
#include "harness/commitfest/template.h"

/* This changes whenever outcomes that were stored earlier must not be trusted. */
#define RULES "3:"

typedef struct {
    const Listing *listing;
    const char *matrix_fingerprint;
    GHashTable *unseen; /* from a number to its StoredEntry, until that entry is looked at */
    GPtrArray *pending;
} Pass;

static const char *fingerprint_on(Arena *arena, const char *fingerprint, const char *base)
{
    return arena_printf(arena, "%s on %s", fingerprint, base);
}

static const char *fingerprint_tried(Arena *arena, const char *fingerprint)
{
    return arena_printf(arena, "%s tried", fingerprint);
}

StoredEntry listing_result(Arena *arena, const Pending *pending, const Verdict *verdict)
{
    StoredEntry stored = pending->stored;

    stored.outcome = outcome_names[verdict->outcome];
    stored.detail = verdict->detail;
    stored.experiment = verdict->experiment;
    stored.checked_at = clock_epoch();
    if (verdict->outcome == OUTCOME_WAITING)
        stored.fingerprint = fingerprint_tried(arena, pending->fingerprint);
    else if (verdict->measured)
        stored.fingerprint = pending->fingerprint;
    else
        stored.fingerprint = fingerprint_on(arena, pending->fingerprint, stored.base);
    return stored;
}

/* For an outcome that needs no build. It has no fingerprint, so each sweep finds it anew. */
static bool put_outcome(const Pass *pass, StoredEntry *stored, Outcome outcome, const char *detail, GError **error)
{
    stored->outcome = outcome_names[outcome];
    stored->detail = detail;
    return store_put_entry(pass->listing->workspace->store, stored, error);
}

/* Stores an entry's new version and title. Its outcome keeps its base and its date. */
static bool keep(const Pass *pass, const StoredEntry *known, const StoredEntry *current, GError **error)
{
    StoredEntry renamed = *known;

    if (strcmp(known->version, current->version) == 0 && strcmp(known->title, current->title) == 0)
        return true;
    renamed.version = current->version;
    renamed.title = current->title;
    return store_put_entry(pass->listing->workspace->store, &renamed, error);
}

static bool add_pending(const Pass *pass, const Pending *draft, const StoredEntry *known, GError **error)
{
    Arena *arena = pass->listing->workspace->arena;
    Pending *pending = ARENA_NEW(arena, Pending, 1);

    *pending = *draft;
    if (known && g_str_has_prefix(known->fingerprint, pending->fingerprint)) {
        pending->tried_at = known->checked_at;
        pending->stored.checked_at = known->checked_at;
        pending->stored.fingerprint = fingerprint_tried(arena, pending->fingerprint);
        pending->stored.detail = known->detail;
        if (strcmp(known->outcome, outcome_names[OUTCOME_WAITING]) != 0)
            pending->stored.detail =
                arena_printf(arena, "On commit %.12s its verdict was \"%s\".", known->base, known->outcome);
    }
    g_ptr_array_add(pass->pending, pending);
    return store_put_entry(pass->listing->workspace->store, &pending->stored, error);
}

/* The changes are those that the entry makes to the sweep's base, since those are what would be measured. */
static bool look_at_changes(const Pass *pass, const Changes *changes, StoredEntry *stored, const StoredEntry *known,
                            GError **error)
{
    const Listing *listing = pass->listing;
    const Revision *base = &listing->base;
    Arena *arena = listing->workspace->arena;
    const char *tree = source_rebase(listing->source, changes, base);
    g_autoptr(GError) cause = NULL;

    if (!tree)
        return put_outcome(pass, stored, OUTCOME_CONFLICTS, arena_printf(arena, "It conflicts with %s.", base->label),
                           error);
    if (strcmp(tree, base->tree) == 0)
        return put_outcome(pass, stored, OUTCOME_NO_CODE, arena_printf(arena, "It is in %s already.", base->label),
                           error);
    g_autofree char *change_id = source_change_id(listing->source, base->tree, tree, &cause);

    if (!change_id)
        return put_outcome(pass, stored, OUTCOME_WAITING, cause->message, error);
    Pending pending = {.entry = {.change.variant = "patched", .number = stored->number, .tree = tree},
                       .stored = *stored,
                       .fingerprint = arena_printf(arena, RULES "%.32s%.32s", change_id, pass->matrix_fingerprint)};

    if (known && (strcmp(known->fingerprint, pending.fingerprint) == 0 ||
                  strcmp(known->fingerprint, fingerprint_on(arena, pending.fingerprint, base->commit)) == 0))
        return keep(pass, known, stored, error);
    pending.entry.change.code = changed_code(arena, listing->source, base->tree, tree, true, &cause);
    if (!pending.entry.change.code)
        return put_outcome(pass, stored, OUTCOME_WAITING, cause->message, error);
    return add_pending(pass, &pending, known, error);
}

/* An unreadable branch is an error only if the user named its entry. An empty one is none: the entry was committed. */
static bool look_at(const Pass *pass, int number, bool named, GError **error)
{
    const StoredEntry *known = g_hash_table_lookup(pass->unseen, GINT_TO_POINTER(number));
    StoredEntry stored = {.number = number,
                          .version = "",
                          .title = "",
                          .fingerprint = "",
                          .base = pass->listing->base.commit,
                          .outcome = outcome_names[OUTCOME_WAITING],
                          .detail = "",
                          .checked_at = clock_epoch()};
    g_autoptr(GError) cause = NULL;
    Changes changes;

    g_hash_table_remove(pass->unseen, GINT_TO_POINTER(number));
    if (source_commitfest(pass->listing->source, number, &changes, &cause)) {
        stored.version = changes.version;
        stored.title = changes.title;
        return look_at_changes(pass, &changes, &stored, known, error);
    }
    if (named && !changes.empty) {
        g_propagate_error(error, g_steal_pointer(&cause));
        return false;
    }
    Outcome outcome = changes.empty                  ? OUTCOME_NO_CODE
                      : error_is(cause, ERROR_INPUT) ? OUTCOME_CONFLICTS
                                                     : OUTCOME_WAITING;

    return put_outcome(pass, &stored, outcome, cause->message, error);
}

static bool look_at_all(const Pass *pass, const GArray *numbers, bool named, GError **error)
{
    for (guint i = 0; i < numbers->len; i++) {
        if (!interrupt_check(error) || !look_at(pass, g_array_index(numbers, int, i), named, error))
            return false;
    }
    return true;
}

/* This also covers the entries that the sweep will not look at, since its dashboard shows them too. */
static bool withdraw_if_outdated(const Pass *pass, StoredEntry *stored, GError **error)
{
    if (!*stored->fingerprint || g_str_has_prefix(stored->fingerprint, RULES))
        return true;
    stored->fingerprint = "";
    stored->experiment = NULL;
    return put_outcome(pass, stored, OUTCOME_WAITING, "Its verdict was from an earlier release of pgjoust.", error);
}

static bool forget_closed(const Pass *pass, GError **error)
{
    GHashTableIter each;

    g_hash_table_iter_init(&each, pass->unseen);
    for (void *number; g_hash_table_iter_next(&each, &number, NULL);) {
        if (!store_delete_entry(pass->listing->workspace->store, GPOINTER_TO_INT(number), error))
            return false;
    }
    return true;
}

static bool look_at_source(const Pass *pass, GError **error)
{
    g_autoptr(GArray) numbers = source_entries(pass->listing->source, error);

    if (!numbers)
        return false;
    if (!numbers->len)
        return error_at(error, pass->listing->template->source.origin,
                        "the repository has no branch such as cf/1234\nhint: Make one that has: git clone "
                        "--mirror " COMMITFEST_REMOTE);
    return look_at_all(pass, numbers, false, error) && forget_closed(pass, error);
}

GPtrArray *listing_update(const Listing *listing, const GArray *numbers, GError **error)
{
    Arena *arena = listing->workspace->arena;
    const GPtrArray *entries = store_entries(listing->workspace->store, arena, error);
    g_autoptr(GHashTable) unseen = g_hash_table_new(NULL, NULL);
    Pass pass = {.listing = listing,
                 .matrix_fingerprint = sweep_fingerprint(arena, listing->template),
                 .unseen = unseen,
                 .pending = arena_list(arena)};

    if (!entries)
        return NULL;
    EACH (StoredEntry, stored, entries) {
        if (!withdraw_if_outdated(&pass, stored, error))
            return NULL;
        g_hash_table_insert(unseen, GINT_TO_POINTER(stored->number), stored);
    }
    if (numbers->len && !look_at_all(&pass, numbers, true, error))
        return NULL;
    if (!numbers->len && !look_at_source(&pass, error))
        return NULL;
    return pass.pending;
}
