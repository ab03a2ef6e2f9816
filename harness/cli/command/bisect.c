/* The bisect command: between two revisions with a matrix, or for a change that nightly found. */
#include "harness/base/text.h"
#include "harness/cli/design.h"
#include "harness/cli/output.h"
#include "harness/cli/stored.h"
#include "harness/report/history/pages.h"

bool command_bisect(Call *call, GError **error)
{
    const char *target = list_at(call->arguments, 0), *seed = call_flag(call, "seed");
    const char *stray = call_flag_outside(call, "variant max-blocks seed repo db format output");
    BisectRequest request = {.variant = call_flag(call, "variant"),
                             .good = call_flag(call, "good"),
                             .bad = call_flag(call, "bad"),
                             .salt = or_empty(seed)};

    if (!call_integer(call, "max-blocks", 4, 10000, &request.max_blocks, error) || !output_check(call, false, error))
        return false;
    if (request.good) {
        const Design *design = design_from_file(call, target, KIND_RUN, error);

        if (!design || !bisect_from_design(design, &request, error))
            return false;
    } else if (stray) {
        return error_set(error, ERROR_INPUT, "--%s needs a matrix file and --good", stray);
    }
    Workspace workspace = stored_workspace(call, request.good != NULL, error);

    if (!workspace.store || (!request.good && !bisect_from_history(&workspace, target, &request, error)))
        return false;
    if (request.night)
        design_move_source(call, request.night);

    const Bisection *bisection = bisect_run(&workspace, &request, error);

    if (!bisection)
        return !error_is(*error, ERROR_INPUT) && error_append(error, "\nhint: The same command goes on from here.");
    call->status = bisection->outcome == BISECT_FOUND ? EXIT_DONE : EXIT_FAILED;
    return output_document(call, page_bisection(call->arena, bisection, output_wants_rows(call)), error);
}
