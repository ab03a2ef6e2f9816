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
    Workspace workspace = experiment ? stored_workspace(call, true, error) : (Workspace){0};
    const GPtrArray *changes = workspace.store ? reach_find(&workspace, experiment, trees.source, error) : NULL;

    return changes && output_reach(call, changes, error);
}
