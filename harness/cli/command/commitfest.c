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
    GPtrArray *seen = arena_list(call->arena);

    EACH (char, argument, call->arguments) {
        gint64 number;

        if (!parse_integer(argument + (g_str_has_prefix(argument, "cf/") ? 3 : 0), &number) || number < 1 ||
            number > G_MAXINT)
            return error_set(error, ERROR_INPUT, "\"%s\" is not the number of an entry", argument);
        if (list_add_once(seen, arena_printf(call->arena, "%d", (int)number)))
            g_array_append_vals(numbers, &(int){(int)number}, 1);
    }
    return true;
}

/* The dashboard has every entry that is known, and the output those that were asked for. */
static bool publish(Call *call, const Workspace *workspace, const GArray *numbers, GError **error)
{
    const GPtrArray *rows = board_rows(workspace, numbers, error);

    EACH (BoardRow, row, call_flag(call, "fail-on-regression") ? rows : NULL)
        call->status = row->outcome <= OUTCOME_SLOWER ? EXIT_REGRESSION : call->status;
    if (!rows || (call_flag(call, "dashboard") && !board_write(workspace, call_flag(call, "dashboard"), error)))
        return false;
    if (g_strcmp0(call_flag(call, "format"), "json") == 0)
        return output_text(call, arena_take(call->arena, board_json(rows)), error);
    return output_document(call, board_summary(call->arena, rows, output_wants_rows(call)), error);
}

bool command_commitfest(Call *call, GError **error)
{
    g_autoptr(GArray) numbers = g_array_new(FALSE, FALSE, sizeof(int));
    g_autoptr(GError) failure = NULL;
    const Design *design = NULL;
    double seconds;

    if (!schedule_check(call, &seconds, error) || !read_numbers(call, numbers, error) ||
        !(design = design_sweep(call, error)))
        return false;
    if (call_flag(call, "timer"))
        return (call_flag(call, "repo") || call_flag(call, "matrix") ||
                error_set(error, ERROR_INPUT, "a timer needs --repo or --matrix")) &&
               schedule_write(call, call->arguments, error);
    Workspace workspace = output_check(call, false, error) ? stored_workspace(call, true, error) : (Workspace){0};
    g_autoptr(FileLock) lock = workspace.store ? automatic_lock(workspace.store, "commitfest", error) : NULL;

    if (!lock)
        return false;
    if (sweep_run(&workspace, design->matrix, numbers, seconds, &failure))
        return publish(call, &workspace, numbers, error);
    if (!error_is(failure, ERROR_INPUT) && call_flag(call, "dashboard"))
        board_write(&workspace, call_flag(call, "dashboard"), NULL);
    g_propagate_error(error, g_steal_pointer(&failure));
    return false;
}
