#include "harness/reach/reach.h"

#include "harness/cli/design.h"
#include "harness/cli/output.h"
#include "harness/cli/stored.h"
#include "harness/search/choose.h"

static GPtrArray *find_own(const Workspace *workspace, const Design *design, GError **error)
{
    g_auto(Trees) trees = {0};
    const Experiment *experiment = resolve_new(workspace->arena, design, workspace->notifier, &trees, error);

    return experiment ? reach_find(workspace, experiment, trees.source, error) : NULL;
}

bool command_reach(Call *call, GError **error)
{
    Design *design = design_comparison(call, error);

    if (!design || !output_check(call, false, error))
        return false;
    Workspace workspace = stored_workspace(call, true, error);

    if (!workspace.store)
        return false;
    design->matrix->searches = false;
    const GPtrArray *changes =
        design->matrix->picks ? search_choose(&workspace, design, error) : find_own(&workspace, design, error);

    return changes && output_reach(call, changes, design->findings, error);
}
