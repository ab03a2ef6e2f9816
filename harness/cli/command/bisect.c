/* The bisect command: between two revisions with a matrix, or for a change that nightly found. */
#include "harness/cli/command.h"

#include <math.h>
#include <string.h>

#include "harness/base/units.h"
#include "harness/cli/design.h"
#include "harness/cli/output.h"
#include "harness/cli/stored.h"
#include "harness/history/bisect.h"
#include "harness/history/derive.h"
#include "harness/history/history.h"

#define MAX_BLOCKS 28

static bool order_from_matrix(Call *call, BisectOrder *order, GError **error)
{
    const Design *design = design_from_file(call, list_at(call->arguments, 0), KIND_RUN, error);

    if (!design)
        return false;
    const Matrix *matrix = design->matrix;
    const VariantSpec *spec = order->variant ? named_find(matrix->variants, order->variant)
                                             : list_at(matrix->variants, matrix_baseline(matrix));

    if (!spec || spec->part)
        return error_at(error, "--variant", "the matrix has no variant \"%s\"", order->variant);
    order->design = *design;
    order->variant = spec->name;
    order->bad = order->bad ? order->bad : spec->rev ? spec->rev : matrix->source.base;
    return true;
}

/* The commit that the change came after, or NULL if it is one of the patch itself. */
static const char *commit_before(const Change *change)
{
    const char *commit = change->before ? change->before->commit : change->after->baseline_commit;

    return g_strcmp0(commit, change->after->commit) != 0 ? commit : NULL;
}

/* A confirmed regression in the cell that confirmed it comes first, and a dismissed change last. */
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

static bool order_from_history(const Call *call, Store *store, BisectOrder *order, GError **error)
{
    static const char *const allowed[] = {"variant", "max-blocks", "seed", "repo", "db", "format", "output", NULL};
    const char *name = list_at(call->arguments, 0);

    EACH (Pair, flag, call->given) {
        if (!g_strv_contains(allowed, flag->name))
            return error_set(error, ERROR_INPUT, "--%s needs a matrix file and --good", flag->name);
    }
    const History *history = history_load(call->arena, store, name, HISTORY_NIGHTS, error);
    const Change *change = history ? choose_change(history, order->variant) : NULL;

    if (history && !change)
        return error_set(error, ERROR_INPUT,
                         "%s \"%s\"\nhint: To bisect any range: pgjoust bisect MATRIX --good REV --bad REV",
                         history->nights->len ? "no change point lies between two commits in the history of"
                                              : "nightly has run no matrix named",
                         name);
    if (!change || !(order->night = stored_load(call, store, change->after->night->id, KIND_ANY, error)))
        return false;
    design_move_source(call, order->night);
    order->design = experiment_design(order->night);
    order->variant = change->series->variant;
    order->cell = derive_find_cell(order->night, &change->series->cell);
    order->good = commit_before(change);
    order->bad = change->after->commit;
    notify(call->notifier, NOTICE_EVENT, "looking for the change of %s in %s, of %s in %s, found on %s",
           format_change(expm1(change->size.mean)).text, metric_names[change->series->metric], order->variant,
           history_place(call->arena, order->cell), format_time(change->found->at).text);
    return true;
}

bool command_bisect(Call *call, GError **error)
{
    const char *blocks = call_flag(call, "max-blocks"), *seed = call_flag(call, "seed");
    BisectOrder order = {.variant = call_flag(call, "variant"),
                         .good = call_flag(call, "good"),
                         .bad = call_flag(call, "bad"),
                         .salt = seed ? seed : ""};
    gint64 most = 0;

    if (blocks && (!parse_integer(blocks, &most) || most < 4 || most > 10000))
        return error_at(error, "--max-blocks", "\"%s\" is no whole number from 4 to 10000", blocks);
    if (!output_check(call, false, error) || (order.good && !order_from_matrix(call, &order, error)))
        return false;

    Sweeper sweeper = {call->arena, stored_open(call, order.good != NULL, error), call->notifier};

    if (!sweeper.store || (!order.good && !order_from_history(call, sweeper.store, &order, error)))
        return false;
    order.max_blocks = most ? (int)most : MAX(order.design.matrix->blocks.max, MAX_BLOCKS);

    const Bisection *bisection = bisect_run(&sweeper, &order, error);

    if (!bisection)
        return !error_is(*error, ERROR_INPUT) && error_append(error, "\nhint: The same command goes on from here.");
    call->status = bisection->outcome == BISECT_FOUND ? EXIT_DONE : EXIT_FAILED;
    return output_document(call, bisect_document(call->arena, bisection, output_wants_rows(call)), error);
}
