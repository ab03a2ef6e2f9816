#include "harness/reach/count.h"

#include <string.h>

#include "harness/matrix/edit.h"
#include "harness/matrix/matrix.h"
#include "harness/plan/fit.h"
#include "harness/runner/survey.h"

#define MAIN_FILE "src/backend/main/main.c"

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

static Node *coverage_document(Arena *arena, const Matrix *matrix, const char *counted)
{
    static const char *const dropped[] = {"build", "blocks", "metric", "reach", "duration", "warmup", "turns"};
    Node *document = node_copy(arena, matrix->document), *hosts = node_get(document, "hosts");
    const VariantSpec *spec = named_find(matrix->variants, counted);

    matrix_replace_variants(arena, document, &(VariantCopy){"coverage", .of = counted}, 1);
    for (size_t i = 0; i < G_N_ELEMENTS(dropped); i++)
        node_remove(document, dropped[i]);
    matrix_put(arena, document, "variants.coverage.build", coverage_build(arena, &spec->build, document->origin));
    matrix_put_text(arena, document, "layouts", document->origin, "false");
    matrix_put_text(arena, document, "clients", document->origin,
                    matrix->picks ? "2" : list_at(matrix->clients, list_length(matrix->clients) - 1));
    if (hosts && hosts->kind != NODE_SCALAR && hosts->children->len > 1)
        g_ptr_array_set_size(hosts->children, 1);
    return document;
}

static Experiment *coverage_experiment(Arena *arena, const Matrix *matrix, const char *counted,
                                       const Notifier *notifier, Trees *trees, GError **error)
{
    Design design = {KIND_SURVEY, .matrix = matrix_bind(arena, coverage_document(arena, matrix, counted), "/",
                                                        matrix->files, error)};

    if (!design.matrix)
        return NULL;
    design.matrix->picks = matrix->picks;
    Experiment *experiment = resolve_new(arena, &design, notifier, trees, error);
    Variant *variant = experiment ? list_at(experiment->variants, 0) : NULL;
    g_autoptr(GString) text = variant ? source_read(trees->source, variant->tree, MAIN_FILE) : NULL;

    if (variant && !text)
        error_set(error, ERROR_INPUT, "the source has no " MAIN_FILE ", so its lines cannot be counted");
    if (!text || !(variant->tree =
                       source_write(trees->source, variant->tree, MAIN_FILE, g_string_append(text, counting_c), error)))
        return NULL;
    for (guint i = design.matrix->workloads->len; i-- > 0;) {
        if (!fit_workload(list_at(design.matrix->workloads, (int)i), source_release(trees->source, variant->tree)))
            g_ptr_array_remove_index(design.matrix->workloads, i);
    }
    return experiment;
}

static SurveyFile *file_of(const Survey *survey, const ChangedFile *changed)
{
    return g_hash_table_lookup(survey->files, changed->path);
}

static void ask_about(Survey *survey, const ChangedFile *changed)
{
    SurveyFile *file = file_of(survey, changed);

    if (!file) {
        file = ARENA_NEW(survey->arena, SurveyFile, 1);
        g_hash_table_insert(survey->files, (void *)changed->path, file);
        *file = (SurveyFile){.path = changed->path, .last_line = changed->n_lines};
        file->spans =
            arena_own(survey->arena, g_array_new(FALSE, FALSE, sizeof(LineSpan)), (GDestroyNotify)g_array_unref);
    }
    g_array_append_vals(file->spans, changed->spans->data, changed->spans->len);
    EACH (CFunction, function, changed->functions)
        g_array_append_vals(file->spans, &(LineSpan){function->first, function->last - function->first + 1}, 1);
}

static double runs_of(const Survey *survey, const ChangedFile *changed, int workload, int first, int last)
{
    GHashTable *counts = file_of(survey, changed)->runs[workload];
    double sum = 0;

    for (int line = first; counts && line <= last; line++) {
        const double *count = g_hash_table_lookup(counts, GINT_TO_POINTER(line));

        sum += count ? *count : 0;
    }
    return sum;
}

static void add_up(const Survey *survey, const ChangeReach *change, int workload, WorkloadReach *found)
{
    double seconds = MAX(survey->runs[workload].seconds, 1e-6);

    found->runs = ARENA_NEW(survey->arena, double, change->lines->len + 1);
    for (int i = 0; i < list_length(change->lines); i++) {
        const ChangedLine *line = list_at(change->lines, i);
        double runs = runs_of(survey, line->file, workload, line->number, line->number);

        found->runs[i] = found->workload->kind->per_second ? runs / seconds : runs;
        found->reach.run_lines += runs > 0;
        found->rate += runs / seconds;
    }
    EACH (ChangedFile, file, change->code->files) {
        EACH (CFunction, function, file->functions)
            found->function_rate += runs_of(survey, file, workload, function->first, function->last) / seconds;
    }
}

static int by_rate(const void *a, const void *b)
{
    const WorkloadReach *first = *(WorkloadReach *const *)a, *second = *(WorkloadReach *const *)b;

    return (second->rate > first->rate) - (second->rate < first->rate);
}

static void read_change(const Survey *survey, const Matrix *matrix, const GPtrArray *workloads, bool on_base,
                        ChangeReach *change)
{
    Arena *arena = survey->arena;

    change->lines = arena_list(arena);
    change->workloads = arena_list(arena);
    change->all_counted = !change->code->beyond;
    EACH (ChangedFile, file, change->code->files) {
        g_autoptr(GArray) numbers = changed_lines(file, file_of(survey, file)->code, &change->all_counted);

        for (guint i = 0; i < numbers->len; i++)
            g_ptr_array_add(change->lines,
                            arena_take(arena, g_memdup2(&(ChangedLine){file, g_array_index(numbers, int, i)},
                                                        sizeof(ChangedLine))));
    }
    for (int i = 0; i < list_length(workloads); i++) {
        const Workload *workload = named_find(matrix->workloads, ((Workload *)list_at(workloads, i))->name);
        WorkloadReach *found = ARENA_NEW(arena, WorkloadReach, 1);

        if (survey->runs[i].error)
            continue;
        found->workload = workload;
        found->reach =
            (Reach){change->variant, workload->name, list_length(change->lines), .on_base = on_base, .why = ""};
        add_up(survey, change, i, found);
        g_ptr_array_add(change->workloads, found);
    }
    g_ptr_array_sort(change->workloads, by_rate);
}

bool reach_count(Arena *arena, const Matrix *matrix, const char *counted, bool on_base, const GPtrArray *changes,
                 const Notifier *notifier, GError **error)
{
    g_autoptr(GHashTable) files = g_hash_table_new(g_str_hash, g_str_equal);
    Survey survey = {.arena = arena, .files = files, .tolerant = matrix->picks};
    g_auto(Trees) trees = {0};
    Experiment *experiment = coverage_experiment(arena, matrix, counted, notifier, &trees, error);

    if (!experiment)
        return false;
    EACH (ChangeReach, change, changes) {
        EACH (ChangedFile, file, change->code->files)
            ask_about(&survey, file);
    }
    survey.runs = ARENA_NEW(arena, SurveyRun, experiment->matrix->workloads->len);
    if (g_hash_table_size(files) && !survey_run(&survey, experiment, &trees, notifier, error))
        return false;
    EACH (ChangeReach, change, changes)
        read_change(&survey, matrix, experiment->matrix->workloads, on_base, change);
    return true;
}
