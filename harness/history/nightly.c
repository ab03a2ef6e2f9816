#include "harness/history/nightly.h"

#include <string.h>

#include "harness/base/units.h"
#include "harness/history/confirm.h"
#include "harness/history/derive.h"

typedef struct {
    const Sweeper *sweeper;
    Watch *watch;
    const Errand *last; /* its latest night before this run, or NULL */
    bool retried;       /* that night was taken up in this run, and has trials */
} Turn;

static bool has_time(const Turn *turn)
{
    if (interrupt_check(NULL))
        return true;
    turn->watch->complete = false;
    turn->watch->outcome = "left for next time";
    return false;
}

static void fail(const Turn *turn, const GError *failure)
{
    if (!has_time(turn))
        return;
    turn->watch->outcome = "failed";
    watch_fail(turn->sweeper, turn->watch, FINDING_FAILURE, NULL, failure->message);
}

/* Judges what a night has. One with a failure stays open for one more try, unless this was that try. */
static void conclude(const Turn *turn, const Experiment *night, const GError *failure, bool last_try)
{
    bool cancelled = night->state == STATE_CANCELLED;
    g_autoptr(GError) error = NULL;

    turn->watch->outcome = cancelled ? "cancelled" : failure ? "failed" : "measured";
    watch_inspect(turn->sweeper, turn->watch, night, cancelled ? NULL : failure);
    if (!confirm_night(turn->sweeper, night, turn->watch->raised, &error)) {
        if (!has_time(turn))
            return;
        if (!error_is(error, ERROR_INTERRUPTED))
            fail(turn, error);
    }
    bool again = !last_try && ((failure && !cancelled) || (error && !error_is(error, ERROR_INTERRUPTED)));

    g_clear_error(&error);
    if (!again && !store_close_errand(turn->sweeper->store, night->id, &error))
        fail(turn, error);
}

static Experiment *load(const Turn *turn, const char *id, GError **error)
{
    return arena_own(turn->sweeper->arena, store_load(turn->sweeper->store, id, KIND_ANY, error),
                     (GDestroyNotify)experiment_free);
}

/* Returns whether a new night may follow. */
static bool finish_last(Turn *turn)
{
    g_autoptr(GError) failure = NULL;
    Experiment *night = NULL;

    if (!turn->last || turn->last->closed)
        return true;
    if (!has_time(turn))
        return false;
    turn->watch->night = turn->last->id;
    if (turn->last->state == STATE_CANCELLED)
        night = load(turn, turn->last->id, &failure);
    else
        errand_resume(turn->sweeper, turn->last->id, turn->watch->design->matrix->source.repo, NULL, &night, &failure);
    turn->retried = night && night->trials->len;
    if (!night)
        fail(turn, failure);
    else if (!failure || has_time(turn))
        conclude(turn, night, failure, true);
    return night && interrupt_check(NULL);
}

/* A night that failed is tried anew, though not twice in one run. */
static bool is_unchanged(const Turn *turn, const Errand *errand)
{
    return turn->last && strcmp(turn->last->fingerprint, errand->fingerprint) == 0 &&
           (turn->retried || turn->last->state == STATE_FINISHED || turn->last->state == STATE_CANCELLED);
}

/* The last night's crashes still stand. */
static void skip(const Turn *turn)
{
    g_autoptr(GError) error = NULL;
    const Experiment *night = load(turn, turn->watch->night = turn->last->id, &error);

    if (!night) {
        fail(turn, error);
        return;
    }
    if (!turn->retried)
        turn->watch->outcome = "unchanged";
    watch_inspect(turn->sweeper, turn->watch, night, NULL);
    watch_clear(turn->sweeper, turn->watch);
}

/* Whether it is a patched variant that the others can do without. */
static bool is_droppable(const Design *design, const VariantSpec *spec)
{
    const Matrix *matrix = design->matrix;

    return design->kind != KIND_TUNE && !matrix->ablate && spec->patches->len && spec != list_at(matrix->variants, 0) &&
           spec != list_at(matrix->variants, matrix_baseline(matrix));
}

/* If the failure is that of a patch, raises it, and gives the design without that variant, or NULL if none is left. */
static bool drop(const Turn *turn, const Design **design, const Trees *trees, const VariantSpec *spec, const char *verb,
                 const GError *failure)
{
    const Matrix *matrix = (*design)->matrix;
    Arena *arena = turn->sweeper->arena;
    Revision base;

    if (!is_droppable(*design, spec) ||
        !source_resolve(trees->source, spec->rev ? spec->rev : matrix->source.base, &base, NULL))
        return false;
    watch_fail(turn->sweeper, turn->watch, FINDING_PATCH, spec->name,
               arena_printf(arena, "%s does not %s %s\n%s", spec->name, verb, base.label, failure->message));
    turn->watch->outcome = "nothing left to measure";
    *design = matrix->variants->len > 2 ? derive_without(arena, *design, spec->name, NULL) : NULL;
    return true;
}

/* After a design could not be resolved. Returns one without the patch that is at fault, or NULL. */
static const Design *after_refusal(const Turn *turn, const Design *design, const Trees *trees, const GError *failure)
{
    if (trees->refused && error_is(failure, ERROR_INPUT) &&
        drop(turn, &design, trees, trees->refused, "apply to", failure))
        return design;
    fail(turn, failure);
    return NULL;
}

/* A night without a trial is not kept: its finding says why, and the next run starts afresh. */
static const Design *after_false_start(const Turn *turn, const Design *design, const Experiment *night,
                                       const Trees *trees, const GError *failure)
{
    const Variant *unbuilt = errand_unbuilt(night);

    store_delete_experiment(turn->sweeper->store, night->id, NULL);
    turn->watch->night = NULL;
    if (unbuilt && drop(turn, &design, trees, unbuilt->spec,
                        errand_compiled(night, unbuilt) ? "make its data on" : "build on", failure))
        return design;
    turn->watch->outcome = "failed";
    watch_inspect(turn->sweeper, turn->watch, night, failure);
    return NULL;
}

/* Returns a smaller design to try next, or NULL. */
static const Design *try_design(const Turn *turn, const Design *design)
{
    const Sweeper *sweeper = turn->sweeper;
    g_autoptr(GError) failure = NULL;
    g_auto(Trees) trees = {0};
    Experiment *night = resolve_new(sweeper->arena, design, sweeper->notifier, &trees, &failure);

    if (!night)
        return after_refusal(turn, design, &trees, failure);

    Errand errand = errand_describe(sweeper->arena, night, turn->watch->name, "");

    if (is_unchanged(turn, &errand)) {
        skip(turn);
        return NULL;
    }
    turn->watch->night = night->id;
    if (!errand_start(sweeper, night, &trees, &errand, &failure) && !has_time(turn))
        return NULL;
    if (failure && !error_is(failure, ERROR_INTERRUPTED) && !night->trials->len)
        return after_false_start(turn, design, night, &trees, failure);
    conclude(turn, night, failure, false);
    if (interrupt_check(NULL) && !error_is(failure, ERROR_INTERRUPTED))
        watch_clear(sweeper, turn->watch);
    return NULL;
}

/* NULL if the matrix cannot run. */
static Turn *open_turn(const Sweeper *sweeper, Watch *watch)
{
    Turn *turn = ARENA_NEW(sweeper->arena, Turn, 1);
    g_autoptr(GError) error = NULL;

    *turn = (Turn){.sweeper = sweeper, .watch = watch};
    watch->raised = arena_list(sweeper->arena);
    watch->seen = arena_list(sweeper->arena);
    watch->outcome = "failed";
    if (!watch->design) {
        watch_fail(sweeper, watch, FINDING_FAILURE, watch->path, watch->unusable);
        return NULL;
    }
    watch_clear_file(sweeper, watch);

    const GPtrArray *nights = store_nights(sweeper->store, sweeper->arena, watch->name, 1, &error);

    if (!nights) {
        fail(turn, error);
        return NULL;
    }
    turn->last = nights->len ? list_at(nights, 0) : NULL;
    return turn;
}

/* A night that is dated in the future says nothing of how long its matrix has waited. */
static double waiting_since(const Turn *turn)
{
    return turn->last && turn->last->created_at <= clock_epoch() ? turn->last->created_at : 0;
}

/* The one that has waited longest goes first, so that a budget too small for all starves none. */
static int by_waiting(const void *a, const void *b)
{
    double difference = waiting_since(*(Turn *const *)a) - waiting_since(*(Turn *const *)b);

    return (difference > 0) - (difference < 0);
}

void nightly_run(const Sweeper *sweeper, const GPtrArray *watches, double seconds)
{
    GPtrArray *turns = arena_list(sweeper->arena), *ready = arena_list(sweeper->arena);

    EACH (Watch, watch, watches) {
        Turn *turn = open_turn(sweeper, watch);

        if (turn)
            g_ptr_array_add(turns, turn);
    }
    /* A file that cannot be used may go by another matrix's name, which must not clear its failure. */
    EACH (Turn, turn, turns) {
        EACH (Watch, watch, watches) {
            if (!watch->design)
                g_ptr_array_add(turn->watch->seen, (void *)watch->path);
        }
    }
    g_ptr_array_sort(turns, by_waiting);
    CancelToken limit = {cancel_current(), .deadline = seconds > 0 ? clock_seconds() + seconds : 0};

    cancel_follow(&limit);
    EACH (Turn, turn, turns) {
        if (finish_last(turn))
            g_ptr_array_add(ready, turn);
    }
    EACH (Turn, turn, ready) {
        for (const Design *design = turn->watch->design; design && has_time(turn);)
            design = try_design(turn, design);
    }
    cancel_follow(limit.parent);
}
