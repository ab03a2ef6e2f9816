#include "harness/base/units.h"
#include "harness/cli/design.h"
#include "harness/cli/output.h"
#include "harness/cli/schedule.h"
#include "harness/cli/stored.h"
#include "harness/commitfest/board.h"
#include "harness/commitfest/sweep.h"
#include "harness/history/automatic.h"

static bool read_numbers(const Call *call, GArray *numbers, GError **error)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);

    EACH (char, argument, call->arguments) {
        gint64 number;

        if (!parse_integer(argument + (g_str_has_prefix(argument, "cf/") ? 3 : 0), &number) || number < 1 ||
            number > G_MAXINT)
            return error_set(error, ERROR_INPUT, "\"%s\" is not the number of an entry", argument);
        if (g_hash_table_add(seen, GINT_TO_POINTER(number)))
            g_array_append_vals(numbers, &(int){(int)number}, 1);
    }
    return true;
}

/* The dashboard has every entry that is known, and the output those that were asked for. */
static bool print_board(Call *call, const Board *board, const GArray *numbers, GError **error)
{
    const GPtrArray *rows = board_rows(call->arena, board, numbers);

    EACH (BoardRow, row, rows) {
        if (!call_flag(call, "fail-on-regression") || !board_row_objection(row))
            continue;
        notify(call->notifier, NOTICE_WARNING, "--fail-on-regression: entry %d: %s", row->entry.number,
               board_row_objection(row));
        call->status = EXIT_REGRESSION;
    }
    if (g_strcmp0(call_flag(call, "format"), "json") == 0)
        return output_text(call, arena_take(call->arena, board_json(board, rows)), error);
    return output_document(call, board_summary(call->arena, board, rows, output_wants_rows(call)), error);
}

bool command_commitfest(Call *call, GError **error)
{
    g_autoptr(GArray) numbers = g_array_new(FALSE, FALSE, sizeof(int));
    double seconds;

    if (!schedule_check(call, &seconds, error) || !read_numbers(call, numbers, error))
        return false;
    const Design *design = design_sweep(call, error);

    if (!design)
        return false;
    if (matrix_counts(design->matrix))
        return error_set(error, ERROR_INPUT,
                         "a sweep confirms its findings by time, and cannot go by instructions\nhint: Count one entry "
                         "with: pgjoust compare --commitfest N --metric instructions");
    if (call_flag(call, "timer") && !call_flag(call, "repo") && !call_flag(call, "matrix"))
        return error_set(error, ERROR_INPUT, "a timer needs --repo or --matrix");
    if (call_flag(call, "timer"))
        return schedule_write(call, call->arguments, error);
    if (!output_check(call, false, error))
        return false;
    Workspace workspace = stored_workspace(call, true, error);

    if (!workspace.store)
        return false;
    g_autoptr(FileLock) lock = automatic_lock(workspace.store, "commitfest", error);

    if (!lock)
        return false;
    SweepOptions options = {.numbers = numbers, .seconds = seconds, .dashboard = call_flag(call, "dashboard")};
    const Board *board = sweep_run(&workspace, design->matrix, &options, error);

    return board && print_board(call, board, numbers, error);
}
