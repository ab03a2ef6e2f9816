/* The command explain: why one row of a finished comparison changed. */
#include <math.h>
#include <string.h>

#include "harness/analysis/explanation.h"
#include "harness/base/text.h"
#include "harness/base/units.h"
#include "harness/cli/design.h"
#include "harness/cli/output.h"
#include "harness/cli/stored.h"
#include "harness/report/plot/flame.h"
#include "harness/report/section/words.h"

#define ROWS_LISTED 20

static const char *row_name(const Analysis *analysis, const Comparison *row)
{
    return arena_printf(analysis->arena, "%s in %s", row->variant->name, analysis_place(analysis, row->cell, true));
}

/* A row goes by its number, its workload, its variant, or the words that the report has for it. */
static bool is_named(const Analysis *analysis, const Comparison *row, int number, const char *name)
{
    gint64 wanted;

    if (parse_integer(name, &wanted))
        return wanted == number;
    return g_strv_contains(
        (const char *const[]){row->cell->workload, row->variant->name, words_row(analysis, row->cell),
                              analysis_place(analysis, row->cell, true), row_name(analysis, row), NULL},
        name);
}

static const Comparison *refuse_row(const Analysis *analysis, const char *name, int found, GError **error)
{
    error_set(error, ERROR_INPUT,
              "experiment %s has %s \"%s\"\nhint: Give one of these numbers:", analysis->experiment->id,
              found ? "several rows of" : "no row", name);
    for (int i = 0; i < MIN(list_length(analysis->comparisons), ROWS_LISTED); i++)
        error_append(error, "\n%d: %s", i + 1, row_name(analysis, list_at(analysis->comparisons, i)));
    return NULL;
}

/* Without a name, the row that changed most, whether or not that change is shown. */
static const Comparison *choose_row(const Analysis *analysis, const char *name, GError **error)
{
    const GPtrArray *largest = name ? NULL : explanation_largest_changes(analysis, NULL);
    const Comparison *chosen = list_length(largest) ? list_at(largest, 0) : NULL;
    int number = 0, found = 0;

    EACH (Comparison, row, chosen ? NULL : analysis->comparisons) {
        number++;
        if (name ? is_named(analysis, row, number, name)
                 : !chosen || chosen->n == 0 ||
                       fabs(log1p(row->interval.change)) > fabs(log1p(chosen->interval.change))) {
            chosen = row;
            found++;
        }
    }
    if (name && found != 1)
        return refuse_row(analysis, name, found, error);
    if (chosen && chosen->n > 0)
        return chosen;
    error_set(error, ERROR_INPUT, "that row of experiment %s has no result to explain", analysis->experiment->id);
    return NULL;
}

static bool check_explainable(const Call *call, const Experiment *experiment, GError **error)
{
    if (experiment_is_tuning(experiment))
        return error_set(error, ERROR_INPUT,
                         "experiment %s is a search, and has no rows to explain\nhint: Compare two of its points, as "
                         "variants with \"constants\".",
                         experiment->id);
    return experiment->state == STATE_FINISHED ||
           error_set(error, ERROR_INPUT, "experiment %s is not finished\nhint: Finish it with: %s", experiment->id,
                     stored_command(call, "resume", experiment));
}

static const Comparison *analyse_row(Call *call, Experiment *experiment, Report **report, GError **error)
{
    const char *name = call->arguments->len > 1 ? list_at(call->arguments, 1) : NULL;

    *report = output_analyse(call, arena_list_of(call->arena, experiment), error);
    return *report ? choose_row(list_at((*report)->analyses, 0), name, error) : NULL;
}

static bool write_files(const Call *call, const Analysis *analysis, const Comparison *row, GError **error)
{
    const char *folder = output_flames_folder(call, analysis->experiment);
    const Explanation *explanation = explanation_new(analysis, row);
    const Machine *machine = experiment_machine(analysis->experiment, row->cell->host);
    int count = 0;

    if (!flame_write_all(analysis, row->cell, folder, &count, error) ||
        (explanation->counts[BASELINE] && !flame_write_counts(analysis, explanation->counts, folder, &count, error)))
        return false;
    if (count)
        notify(call->notifier, NOTICE_EVENT, "flame graphs%s are in %s",
               explanation->counts[BASELINE] ? ", and files for KCachegrind," : "", folder);
    if (!explanation->counts[BASELINE] && machine && !machine_has_tool(machine, "valgrind"))
        notify(call->notifier, NOTICE_WARNING,
               "no instructions were counted, since %s had no valgrind\nhint: Install it there, and compare again.",
               row->cell->host);
    return true;
}

static bool print(Call *call, Report *report, const Comparison *row, GError **error)
{
    if (strcmp(output_format(call)->name, "json") != 0)
        return output_document(call, report_explanation(report, row), error);
    report->explained = row;
    return output_text(
        call, arena_take(call->arena, text_without_credentials(arena_take(call->arena, report_json(report)))), error);
}

bool command_explain(Call *call, GError **error)
{
    Workspace workspace = stored_workspace(call, false, error);
    g_autoptr(FileLock) claim = NULL;
    Experiment *experiment =
        workspace.store ? launch_claim(&workspace, list_at(call->arguments, 0), &claim, error) : NULL;
    Report *report;

    if (!experiment || !output_check(call, false, error) || !check_explainable(call, experiment, error))
        return false;
    const Comparison *row = analyse_row(call, experiment, &report, error);

    design_move_source(call, experiment);
    /* Nothing of an imported experiment may be run, but it may have brought such runs along. */
    if (!row ||
        (!experiment_is_foreign(experiment) && !launch_explain(&workspace, experiment, row->cell, row->variant, error)))
        return false;
    row = analyse_row(call, experiment, &report, error);
    return row && print(call, report, row, error) && write_files(call, list_at(report->analyses, 0), row, error);
}
