#include "harness/reach/reach.h"

#include "harness/cli/design.h"
#include "harness/cli/output.h"
#include "harness/cli/stored.h"

bool command_reach(Call *call, GError **error)
{
    const Design *design = design_comparison(call, error);
    g_auto(Trees) trees = {0};

    if (!design || !output_check(call, false, error))
        return false;
    const Experiment *experiment = resolve_new(call->arena, design, call->notifier, &trees, error);

    if (!experiment)
        return false;
    Workspace workspace = stored_workspace(call, true, error);

    if (!workspace.store)
        return false;
    const GPtrArray *changes = reach_find(&workspace, experiment, trees.source, error);

    return changes && output_reach(call, changes, error);
}
