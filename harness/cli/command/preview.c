/* The commands that say what would happen: plan and diff, and compare with --dry-run or --write-matrix. */
#include "harness/report/section/preview.h"

#include <string.h>

#include "harness/base/files.h"
#include "harness/base/text.h"
#include "harness/cli/design.h"
#include "harness/cli/output.h"
#include "harness/cli/stored.h"
#include "harness/matrix/secrets.h"
#include "harness/matrix/shorten.h"
#include "harness/plan/known_noise.h"
#include "harness/plan/planner.h"
#include "harness/runner/doctor.h"

bool command_diff(Call *call, GError **error)
{
    const Design *design = design_comparison(call, error);
    g_auto(Trees) trees = {0};

    if (!design || !output_check(call, false, error))
        return false;
    const Experiment *experiment = resolve_new(call->arena, design, call->notifier, &trees, error);

    if (!experiment)
        return false;
    g_autoptr(GString) diff =
        source_diff(trees.source, trees.base, ((Variant *)list_at(experiment->variants, 1))->tree, error);

    return diff && output_bytes(call, diff->str, diff->len, error);
}

bool design_write_matrix(Call *call, const Design *design, GError **error)
{
    const char *path = call_flag(call, "write-matrix");
    Node *document = design->matrix->document;

    if (!call_flag(call, "seed"))
        node_remove(document, "seed");
    matrix_shorten(call->arena, design->matrix, document);
    if (design->matrix->picks)
        node_put(call->arena, document, "workloads", node_copy(call->arena, design->matrix->picks));
    matrix_hide_credentials(call->arena, document);
    g_autofree char *text = node_to_yaml(document);

    if (strcmp(path, "-") == 0)
        return output_text(call, text, error);
    return files_write(path, text, strlen(text), 0666, error);
}

bool command_plan(Call *call, GError **error)
{
    return design_preview(call, design_from_file(call, list_at(call->arguments, 0), KIND_ANY, error), error);
}

bool design_preview(Call *call, const Design *design, GError **error)
{
    g_auto(Trees) trees = {0};
    Experiment *experiment = design ? resolve_new(call->arena, design, call->notifier, &trees, error) : NULL;

    if (!experiment)
        return false;
    const Matrix *matrix = experiment->matrix;

    if (matrix->picks)
        return output_text(
            call, "The variants are in order. A search will choose the workloads, so there is no plan yet.\n", error);
    int cells = matrix_cells(matrix);
    Store *store = stored_open(call, false, error);
    const GPtrArray *noises = store ? known_noises(call->arena, store, matrix, error) : NULL;
    const GPtrArray *machines = noises ? doctor_known_machines(call->arena, store, matrix, error) : NULL;

    return machines && planner_check_budget(experiment, cells, error) &&
           output_document(call, preview_plan(call->arena, experiment, cells, noises, machines), error);
}
