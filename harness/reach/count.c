#include "harness/reach/count.h"

#include <string.h>

#include "harness/load/kind.h"
#include "harness/reach/lines.h"

const char *const reach_general[] = {"pgbench-read", "pgbench-write", "hash-join", NULL};

/* Adds one file's lines, of which the first has this place among the change's. Returns the place after its last. */
static int add_file(const ChangeReach *change, const ChangedFile *file, int place, const SideResult *counts,
                    WorkloadReach *found)
{
    g_autofree LineRuns *lines = lines_read(counts->lines, file->path, file->n_lines);
    double seconds = MAX((double)counts->lines_us / 1e6, 1e-6);

    for (; place < list_length(change->lines); place++) {
        const ChangedLine *line = list_at(change->lines, place);

        if (line->file != file)
            break;
        double runs = lines ? lines[line->number].best[0].runs : 0;

        found->runs[place] = found->workload->kind->per_second ? runs / seconds : runs;
        found->reach.run_lines += runs > 0;
        found->rate += runs / seconds;
    }
    EACH (CFunction, function, lines ? file->functions : NULL) {
        for (int line = function->first; line <= function->last; line++)
            found->function_rate += lines[line].best[0].runs / seconds;
    }
    return place;
}

static int by_rate(const void *a, const void *b)
{
    const WorkloadReach *first = *(WorkloadReach *const *)a, *second = *(WorkloadReach *const *)b;

    return (second->rate > first->rate) - (second->rate < first->rate);
}

GPtrArray *reach_changed_lines(Arena *arena, const ChangedCode *code, const char *table, bool *all_counted)
{
    GPtrArray *all = arena_list(arena);

    *all_counted = !code->beyond;
    EACH (ChangedFile, file, code->files) {
        g_autofree LineRuns *lines = lines_read(table, file->path, file->n_lines);
        g_autofree bool *has_code = g_new0(bool, (gsize)file->n_lines + 1);

        for (int line = 1; lines && line <= file->n_lines; line++)
            has_code[line] = lines[line].has_code;
        g_autoptr(GArray) numbers = changed_lines(file, has_code, all_counted);

        for (guint i = 0; i < numbers->len; i++) {
            ChangedLine *line = ARENA_NEW(arena, ChangedLine, 1);

            *line = (ChangedLine){.file = file, .number = g_array_index(numbers, int, i)};
            g_ptr_array_add(all, line);
        }
    }
    return all;
}

static void read_change(Arena *arena, const GPtrArray *tasks, const Matrix *matrix, bool on_base, ChangeReach *change)
{
    const SurveyTask *code = list_at(tasks, 0);

    change->lines =
        reach_changed_lines(arena, change->code, code->results ? code->results->lines : NULL, &change->all_counted);
    change->workloads = arena_list(arena);
    EACH (SurveyTask, task, tasks) {
        if (task == code || task->error)
            continue;
        WorkloadReach *found = ARENA_NEW(arena, WorkloadReach, 1);
        int place = 0;

        found->workload = matrix_workload(matrix, task->workload);
        found->reach = (Reach){.variant = change->variant,
                               .workload = found->workload->name,
                               .changed_lines = list_length(change->lines),
                               .on_base = on_base,
                               .why = ""};
        found->runs = ARENA_NEW(arena, double, change->lines->len + 1);
        EACH (ChangedFile, file, task->results ? change->code->files : NULL)
            place = add_file(change, file, place, task->results, found);
        g_ptr_array_add(change->workloads, found);
    }
    g_ptr_array_sort(change->workloads, by_rate);
}

/* A search of one kind of candidates does without the library, but for what is timed when nothing is reached. */
static bool is_counted(const Matrix *matrix, const Covered *counted, const Workload *workload)
{
    if (counted->only)
        return list_contains(counted->only, workload->name);
    if (matrix->picks && matrix->candidates != CANDIDATES_ALL)
        return g_strv_contains(reach_general, workload->name);
    return strcmp(workload->name, COVERAGE_IDLE) != 0;
}

/* The base's counts serve every change, so they have all its files. */
bool reach_count(Arena *arena, const Matrix *matrix, const Covered *counted, bool on_base, const GPtrArray *changes,
                 const Notifier *notifier, GError **error)
{
    g_autoptr(Arena) scratch = arena_new();
    Survey survey = {.arena = scratch,
                     .tasks = arena_list(scratch),
                     .doing = "running the workloads on a coverage build",
                     .tolerant = matrix->picks};
    GPtrArray *paths = arena_list(scratch);
    g_auto(Trees) trees = {0};
    Experiment *experiment = coverage_experiment(scratch, matrix, counted, notifier, &trees, error);

    if (!experiment)
        return false;
    EACH (ChangeReach, change, changes) {
        EACH (ChangedFile, file, change->code->files)
            g_ptr_array_add(paths, (void *)file->path);
    }
    Texts files = on_base ? (Texts){0} : texts_of(paths);

    g_ptr_array_add(survey.tasks, coverage_code_task(scratch, files));
    EACH (Workload, workload, experiment->matrix->workloads) {
        SurveyTask *task = ARENA_NEW(scratch, SurveyTask, 1);

        *task = (SurveyTask){.workload = workload->name, .request.files = files};
        if (is_counted(matrix, counted, workload))
            g_ptr_array_add(survey.tasks, task);
    }
    if (paths->len &&
        !(survey_run(&survey, experiment, &trees, notifier, error) && coverage_check(list_at(survey.tasks, 0), error)))
        return false;
    EACH (ChangeReach, change, changes)
        read_change(arena, survey.tasks, matrix, on_base, change);
    return true;
}
