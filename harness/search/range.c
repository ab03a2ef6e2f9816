#include "harness/search/range.h"

#include <math.h>
#include <string.h>

#include "harness/base/text.h"
#include "harness/load/action.h"
#include "harness/load/kind.h"
#include "harness/load/load.h"
#include "harness/matrix/edit.h"
#include "harness/matrix/matrix.h"
#include "harness/matrix/variables.h"
#include "harness/reach/coverage.h"
#include "harness/search/curve.h"

#define ROUNDS 3
#define STATEMENT_LIMIT "SET statement_timeout = '20s'"

typedef struct {
    const Workspace *workspace;
    const Design *design;
    const Workload *workload; /* one of the family */
    const VariedValues *range;
    Curve *curve;
} Ranging;

/* Both sides must run the same SQL, in one session. It must be one row, and send no rows to a COPY. */
static const VariedValues *searchable_range(const Matrix *matrix, const Workload *workload)
{
    const VariedValues *range = workload->varied->len == 1 ? list_at(workload->varied, 0) : NULL;
    bool alike = matrix->variants->len == 2;

    EACH (VariantSpec, variant, matrix->variants)
        alike &= !variant->variables->len;
    return range && range->to && alike && !workload->query && !load_copied_rows(matrix->arena, workload)->len &&
                   workload->statement && !workload->replica && !workload->recovery && !workload->fresh
               ? range
               : NULL;
}

static void put_values(Arena *arena, Node *workload, const GArray *values)
{
    Node *sweep = node_get(workload, "sweep"), *entry = sweep->kind == NODE_LIST ? list_at(sweep->children, 0) : sweep;
    Node *list = node_put(arena, entry, "values", node_new(arena, NODE_LIST, entry->origin, NULL));

    node_remove(entry, "from");
    node_remove(entry, "to");
    for (guint i = 0; i < values->len; i++)
        g_ptr_array_add(list->children, node_new(arena, NODE_SCALAR, entry->origin,
                                                 arena_printf(arena, "%d", g_array_index(values, int, i))));
}

static Experiment *experiment_for(Arena *arena, const Ranging *ranging, const GArray *values, Trees *trees,
                                  GError **error)
{
    const Matrix *matrix = ranging->design->matrix;
    Covered covered = {.variants = {((VariantSpec *)list_at(matrix->variants, 0))->name,
                                    ((VariantSpec *)list_at(matrix->variants, 1))->name}};
    Node *document = coverage_narrow(arena, matrix, &covered);

    node_remove(document, "clients");
    matrix_keep_workloads(arena, document, arena_list_of(arena, ranging->workload->family));
    put_values(arena, list_at(node_get(document, "workloads")->children, 0), values);
    return coverage_counting(arena, matrix, document, ranging->design->kind, trees, error);
}

static Texts statements_in(Arena *arena, const Workload *workload, const InputFile *file)
{
    GPtrArray *texts = arena_list(arena);

    EACH (SqlStatement, statement, actions_statements(arena, workload, file))
        g_ptr_array_add(texts, (void *)statement->text);
    return texts_of(texts);
}

static const char *opening_of(Arena *arena, const Workload *workload)
{
    GPtrArray *texts = arena_list_of(arena, STATEMENT_LIMIT);

    EACH (SqlStatement, statement, actions_statements(arena, workload, workload->session))
        g_ptr_array_add(texts, (void *)statement->text);
    return arena_take(arena, text_join(texts, "\n;"));
}

/* Values share a server unless they decide its data or its settings. */
static GPtrArray *tasks_for(Arena *arena, const GPtrArray *workloads, const char *over)
{
    CandidateRequest *requests = ARENA_NEW(arena, CandidateRequest, workloads->len);
    GPtrArray *tasks = arena_list(arena);
    SurveyTask *task = NULL;

    EACH (Workload, workload, workloads) {
        if (!task || !pairs_get(workload->variables, over) || (workload->setup && variables_in_setup(workload, over))) {
            task = ARENA_NEW(arena, SurveyTask, 1);
            *task = (SurveyTask){.workload = workload->name, .request.candidates.items = requests};
            g_ptr_array_add(tasks, task);
        }
        *requests++ = (CandidateRequest){.opening = opening_of(arena, workload),
                                         .reset = statements_in(arena, workload, workload->reset),
                                         .statements = statements_in(arena, workload, workload->statement),
                                         .warmed = true};
        task->request.candidates.count++;
    }
    return tasks;
}

/* As curve_add() takes it. */
static double change_of(const CandidateResult *base, const CandidateResult *other)
{
    if (base->outcome != PLAYED_OK || base->total <= 0)
        return NAN;
    if (other->outcome == PLAYED_ERROR || other->outcome == PLAYED_FATAL)
        return INFINITY;
    return other->outcome == PLAYED_OK ? (double)other->total / (double)base->total - 1 : NAN;
}

static bool count_values(const Ranging *ranging, const GArray *values, GError **error)
{
    g_autoptr(Arena) arena = arena_new();
    g_auto(Trees) trees = {0};
    Experiment *experiment = experiment_for(arena, ranging, values, &trees, error);
    guint place = 0;

    if (!experiment)
        return false;
    Survey survey = {.arena = arena,
                     .tasks = tasks_for(arena, experiment->matrix->workloads, ranging->range->over),
                     .doing = arena_printf(arena, "counting the instructions for %u value%s of %s", values->len,
                                           plural(values->len), ranging->range->over)};

    if (!survey_run(&survey, experiment, &trees, ranging->workspace->notifier, error))
        return false;
    EACH (SurveyTask, task, survey.tasks) {
        for (size_t i = 0; i < task->request.candidates.count; i++)
            curve_add(ranging->curve, g_array_index(values, int, place++),
                      change_of(&task->results[0].candidates.items[i], &task->results[1].candidates.items[i]));
    }
    return true;
}

static bool search_range(const Ranging *ranging, Node *workload, GError **error)
{
    Arena *arena = ranging->workspace->arena;
    g_autoptr(GArray) values = range_values(ranging->range);

    for (int round = 0; round < ROUNDS && values->len; round++) {
        if (!count_values(ranging, values, error))
            return false;
        g_array_unref(values);
        values = curve_next(ranging->curve);
    }
    g_autoptr(GArray) chosen = curve_choose(ranging->curve);

    put_values(arena, workload, chosen);
    matrix_put_text(arena, workload, "about", workload->origin,
                    curve_describe(arena, ranging->curve, ranging->range->over));
    return true;
}

bool range_choose(const Workspace *workspace, Design *design, GError **error)
{
    Arena *arena = workspace->arena;
    const Matrix *matrix = design->matrix;
    Node *document = node_copy(arena, matrix->document);
    GPtrArray *families = arena_list(arena);

    EACH (Workload, workload, design->kind == KIND_COMPARE || design->kind == KIND_RUN ? matrix->workloads : NULL) {
        Ranging ranging = {.workspace = workspace,
                           .design = design,
                           .workload = workload,
                           .range = searchable_range(matrix, workload),
                           .curve = curve_new(arena)};

        if (ranging.range && list_add_once(families, workload->family) &&
            !search_range(&ranging, node_get(node_get(document, "workloads"), workload->family), error))
            return false;
    }
    if (families->len)
        design->matrix = matrix_bind(arena, document, "/", matrix->files, error);
    return design->matrix;
}
