#include "harness/reach/coverage.h"

#include <string.h>

#include "harness/matrix/edit.h"
#include "harness/matrix/matrix.h"
#include "harness/plan/fit.h"

#define MAIN_FILE "src/backend/main/main.c"
#define IDLE_SQL "SELECT 1"

/* The file counting.c.in. */
extern const char counting_c[];

/* configure insists on lcov and genhtml, which only its own reports need. -O0 keeps each line apart. */
static Node *coverage_build(Arena *arena, const BuildOptions *own, const char *origin)
{
    Node *build =
        node_parse(arena, "{cflags: -O0, options: [--enable-coverage, LCOV=true, GENHTML=true]}", origin, NULL);

    EACH (char, option, build_uses_meson(own) ? NULL : own->options)
        g_ptr_array_add(node_get(build, "options")->children, node_new(arena, NODE_SCALAR, origin, option));
    return build;
}

Node *coverage_narrow(Arena *arena, const Matrix *matrix, const Covered *covered)
{
    static const char *const dropped[] = {"blocks", "metric", "margin", "reach", "duration", "warmup", "turns"};
    Node *document = node_copy(arena, matrix->document), *hosts = node_get(document, "hosts");
    const char *const *names = covered->variants;
    VariantCopy copies[] = {{.name = names[0], .of = names[0], .commit = covered->commit},
                            {.name = names[1], .of = names[1]}};

    matrix_replace_variants(arena, document, copies, names[1] ? 2 : 1);
    for (size_t i = 0; i < G_N_ELEMENTS(dropped); i++)
        node_remove(document, dropped[i]);
    matrix_put_text(arena, document, "clients", document->origin, matrix->picks ? "2" : list_last(matrix->clients));
    if (hosts && hosts->kind != NODE_SCALAR && hosts->children->len > 1)
        g_ptr_array_set_size(hosts->children, 1);
    if (covered->workloads)
        node_put(arena, document, "workloads", covered->workloads);
    if (covered->workloads || !matrix_has_loop(matrix))
        node_remove(document, "clients");
    return document;
}

Experiment *coverage_counting(Arena *arena, const Matrix *matrix, Node *document, ExperimentKind kind, Trees *trees,
                              GError **error)
{
    matrix_put_text(arena, document, "metric", document->origin, metric_names[METRIC_INSTRUCTIONS]);
    Design design = {.kind = kind, .matrix = matrix_bind(arena, document, "/", matrix->files, error)};

    return design.matrix ? resolve_new(arena, &design, NULL, trees, error) : NULL;
}

static Node *coverage_document(Arena *arena, const Matrix *matrix, const Covered *covered)
{
    Node *document = coverage_narrow(arena, matrix, covered);

    node_remove(document, "build");
    EACH (Node, variant, node_get(document, "variants")->children) {
        const VariantSpec *spec = named_find(matrix->variants, variant->name);

        node_put(arena, variant, "build", coverage_build(arena, &spec->build, document->origin));
    }
    matrix_put_text(arena, document, "layouts", document->origin, "false");
    matrix_put_text(arena, document, "workloads." COVERAGE_IDLE ".statement", document->origin, IDLE_SQL);
    return document;
}

static bool add_counting(Source *source, Variant *variant, GError **error)
{
    g_autoptr(GString) text = source_read(source, variant->tree, MAIN_FILE);

    if (!text)
        return error_set(error, ERROR_INPUT, "the source has no " MAIN_FILE ", so its lines cannot be counted");
    variant->tree = source_write(source, variant->tree, MAIN_FILE, g_string_append(text, counting_c), error);
    return variant->tree;
}

Experiment *coverage_experiment(Arena *arena, const Matrix *matrix, const Covered *covered, const Notifier *notifier,
                                Trees *trees, GError **error)
{
    Design design = {.kind = KIND_SURVEY,
                     .matrix =
                         matrix_bind(arena, coverage_document(arena, matrix, covered), "/", matrix->files, error)};

    if (!design.matrix)
        return NULL;
    matrix_keep_picks(design.matrix, matrix);
    Experiment *experiment = resolve_new(arena, &design, notifier, trees, error);

    if (!experiment)
        return NULL;
    EACH (Variant, variant, experiment->variants) {
        if (!add_counting(trees->source, variant, error))
            return NULL;
    }
    int release = source_release(trees->source, ((Variant *)list_at(experiment->variants, 0))->tree);

    for (guint i = design.matrix->workloads->len; i-- > 0;) {
        if (!fit_workload(list_at(design.matrix->workloads, (int)i), release))
            g_ptr_array_remove_index(design.matrix->workloads, i);
    }
    return experiment;
}

SurveyTask *coverage_code_task(Arena *arena, Texts files)
{
    static const char *const statements[] = {IDLE_SQL};
    SurveyTask *task = ARENA_NEW(arena, SurveyTask, 1);
    CandidateRequest *idle = ARENA_NEW(arena, CandidateRequest, 1);

    idle->statements = (Texts){.items = statements, .count = 1};
    *task = (SurveyTask){.workload = COVERAGE_IDLE,
                         .request = {.candidates = {.items = idle, .count = 1}, .files = files, .with_code = true}};
    return task;
}

bool coverage_check(const SurveyTask *task, GError **error)
{
    if (!task->results)
        return error_set(error, ERROR_FAILED, "the coverage build does not run\n%s", task->error);
    return (task->results->candidates.count && task->results->candidates.items->total > 0) ||
           error_set(error, ERROR_FAILED,
                     "the coverage build counts no lines\ndetail: That needs Linux, and gcc 9 or later.");
}
