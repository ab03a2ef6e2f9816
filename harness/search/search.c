#include "harness/search/search.h"

#include "harness/matrix/edit.h"
#include "harness/matrix/matrix.h"
#include "harness/search/beside.h"
#include "harness/search/rounds.h"
#include "harness/search/settle.h"
#include "harness/source/uses.h"

static SearchFinding *finding_of(const SearchSubject *subject, const Widened *widened)
{
    SearchFinding *finding = ARENA_NEW(subject->arena, SearchFinding, 1);

    *finding = (SearchFinding){.variant = subject->variants[PATCHED]->name,
                               .changed_lines = list_length(widened->lines),
                               .run_lines = widened->run_lines,
                               .compared_lines = widened->compared_lines,
                               .all_counted = widened->all_counted,
                               .unrun = widened->unrun,
                               .cases = arena_list(subject->arena)};
    return finding;
}

static bool search(SearchSubject *subject, const ChangeReach *change, const char *prefix, Searched *searched,
                   GError **error)
{
    Arena *arena = subject->arena;
    const char *from = subject->variants[BASE]->tree, *to = subject->variants[PATCHED]->tree;
    Push *push = push_new(arena);
    Indexed indexed;
    Widened widened;

    for (int side = 0; side < N_SIDES; side++) {
        ChangedCode *code = changed_code(arena, subject->source, from, to, side == BASE, error);

        if (!code || !uses_add(arena, subject->source, subject->variants[side]->tree, code, error))
            return false;
        subject->code[side] = code;
    }
    if (!index_look_up(subject, &indexed, error) || !widen(subject, &indexed, &widened, error))
        return false;
    *searched = (Searched){.finding = finding_of(subject, &widened),
                           .workloads = node_new(arena, NODE_MAP, "the search", NULL)};
    if (!subject->matrix->searches)
        return true;
    if (!rounds_push(subject, push, &widened, searched->finding, error))
        return false;
    searched->finding->counted = push_counted(push);
    const GPtrArray *cases = settle_cases(subject, push, &widened, searched->finding, error);

    if (!cases)
        return false;
    EACH (Case, chosen, cases)
        case_add(arena, push, chosen, prefix, searched->finding, searched->workloads);
    searched->picks = beside_pick(subject, &indexed, change, list_length(searched->workloads->children) > 0, error);
    return searched->picks;
}

const Experiment *search_resolve(Arena *arena, const Matrix *matrix, ExperimentKind kind, const Notifier *notifier,
                                 Trees *trees, GError **error)
{
    Design design = {.kind = kind,
                     .matrix = matrix_bind(arena, node_copy(arena, matrix->document), "/", matrix->files, error)};

    if (!design.matrix)
        return NULL;
    matrix_keep_picks(design.matrix, matrix);
    return resolve_new(arena, &design, notifier, trees, error);
}

bool search_variant(Arena *arena, const Matrix *matrix, ExperimentKind kind, const ChangeReach *change,
                    const Notifier *notifier, Searched *searched, GError **error)
{
    g_auto(Trees) trees = {0};
    const Experiment *experiment = search_resolve(arena, matrix, kind, NULL, &trees, error);

    *searched = (Searched){0};
    if (!experiment)
        return false;
    const Variant *variant = named_find(experiment->variants, change->variant);
    SearchSubject subject = {.arena = arena,
                             .notifier = notifier,
                             .matrix = matrix,
                             .kind = kind,
                             .source = trees.source,
                             .variants = {experiment_baseline(experiment, variant), variant},
                             .written = written_read(arena),
                             .fails_on_base = &searched->fails_on_base};

    return search(&subject, change, experiment->variants->len > 2 ? arena_printf(arena, "%s-", variant->name) : "",
                  searched, error);
}

bool search_narrow(Arena *arena, Node *document, const Matrix *matrix, const GPtrArray *all)
{
    Node *workloads = node_new(arena, NODE_MAP, node_get(document, "workloads")->origin, NULL);
    bool has_clients = false;

    EACH (Searched, searched, all) {
        EACH (Node, workload, searched->workloads ? searched->workloads->children : NULL)
            node_put(arena, workloads, workload->name, node_copy(arena, workload));
        EACH (Reach, reach, searched->picks) {
            const Workload *picked = matrix_workload(matrix, reach->workload);
            const char *name = picked->family;

            has_clients |= picked->kind->has_clients;
            node_put(arena, workloads, name, node_copy(arena, node_get(node_get(matrix->document, "workloads"), name)));
        }
    }
    node_put(arena, document, "workloads", workloads);
    node_remove(document, "search");
    node_remove(document, "candidates");
    if (!has_clients)
        node_remove(document, "clients");
    return list_length(workloads->children) > 0;
}
