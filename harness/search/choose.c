#include "harness/search/choose.h"

#include "harness/matrix/matrix.h"
#include "harness/reach/reach.h"
#include "harness/search/search.h"

GPtrArray *search_choose(const Workspace *workspace, Design *design, GError **error)
{
    Arena *arena = workspace->arena;
    const Matrix *matrix = design->matrix;
    GPtrArray *all = arena_list(arena), *findings = arena_list(arena), *picks = arena_list(arena);
    g_auto(Trees) trees = {0};
    const Experiment *experiment = search_resolve(arena, matrix, design->kind, workspace->notifier, &trees, error);
    GPtrArray *changes = experiment ? reach_find(workspace, experiment, trees.source, error) : NULL;

    EACH (ChangeReach, change, changes) {
        Searched *searched = ARENA_NEW(arena, Searched, 1);

        if (!search_variant(arena, matrix, design->kind, change, workspace->notifier, searched, error))
            return NULL;
        g_ptr_array_add(all, searched);
        g_ptr_array_add(findings, searched->finding);
        EACH (Reach, reach, searched->picks)
            g_ptr_array_add(picks, reach);
    }
    EACH (Reach, reach, picks)
        notify(workspace->notifier, NOTICE_EVENT, "picked %s for %s: it %s", reach->workload, reach->variant,
               reach->why);
    Node *document = node_copy(arena, matrix->document);

    design->findings = findings;
    if (!matrix->searches || !search_narrow(arena, document, matrix, all))
        return changes;
    design->reaches = picks;
    design->matrix = matrix_bind(arena, document, "/", matrix->files, error);
    return design->matrix ? changes : NULL;
}
