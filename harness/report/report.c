#include "harness/report/report.h"

#include "harness/base/units.h"

static bool choose_metric(const char *name, const Experiment *experiment, Metric *metric, GError **error)
{
    *metric = name ? metric_parse(name, error) : experiment_metric(experiment);
    if (*metric == N_METRICS)
        return false;
    return *metric == experiment_metric(experiment) || !experiment_is_tuning(experiment) ||
           error_set(error, ERROR_INPUT, "a search is reported by the metric that steered it, %s",
                     experiment->matrix->metric);
}

bool report_analyse(Report *report, const GPtrArray *experiments, const char *metric_name, GError **error)
{
    const Experiment *first = list_at(experiments, 0);
    Metric metric;

    EACH (Experiment, experiment, experiments) {
        if (experiment_is_tuning(experiment) != experiment_is_tuning(first))
            return error_set(error, ERROR_INPUT,
                             "of experiments %s and %s, only one is a search, so they have no common report", first->id,
                             experiment->id);
        if (!choose_metric(metric_name, experiment, &metric, error))
            return false;
        g_ptr_array_add(report->analyses, analysis_new(report->arena, experiment, metric));
    }
    if (!experiment_is_tuning(first))
        return true;
    report->tuning = tuning_conclude(report->arena, experiments, error);
    return report->tuning != NULL;
}

bool report_check_measured(const Report *report, GError **error)
{
    EACH (Analysis, analysis, report->analyses) {
        EACH (Comparison, comparison, analysis->comparisons) {
            if (comparison->n == 0)
                return error_set(error, ERROR_FAILED, "%s has no result in %s\nhint: See the report's warnings.",
                                 comparison->variant->name, analysis_place(analysis, comparison->cell, true));
        }
    }
    for (int i = 0; report->tuning && i < list_length(report->tuning->hosts); i++) {
        if (report->tuning->result->hosts[i].recommended == TUNER_NO_POINT)
            return error_set(error, ERROR_FAILED,
                             "the search gave no recommendation\nhint: See the report's warnings.");
    }
    return true;
}

bool report_is_calibration(const Report *report)
{
    return list_length(report->analyses) == 1 &&
           ((Analysis *)list_at(report->analyses, 0))->experiment->kind == KIND_CALIBRATE;
}

GPtrArray *report_objections(const Report *report)
{
    GPtrArray *objections = arena_list(report->arena);

    EACH (Analysis, analysis, report->analyses) {
        const char *start =
            report->analyses->len > 1 ? arena_printf(report->arena, "in %s, ", analysis->experiment->id) : "";

        EACH (Overview, overview, analysis->overviews) {
            const Comparison *worst = overview->best[STATS_SLOWER];

            if (overview->regresses)
                g_ptr_array_add(objections,
                                arena_printf(report->arena, "%s%s %s %s in %s (%s)", start, overview->variant->name,
                                             metric_verb(worst->metric), metric_info[worst->metric].worse,
                                             analysis_place(analysis, worst->cell, true),
                                             format_change(worst->interval.change).text));
        }
        EACH (Difference, difference, analysis->differences) {
            if (difference_is_wrong(difference))
                g_ptr_array_add(objections, arena_printf(report->arena, "%s%s returns a different result in %s", start,
                                                         difference->variant->name,
                                                         analysis_place(analysis, difference->cell, true)));
        }
        EACH (Gap, gap, analysis->gaps)
            g_ptr_array_add(objections, arena_printf(report->arena, "%s%s", start, gap->text));
    }
    for (int i = 0; report->tuning && i < list_length(report->tuning->hosts); i++) {
        if (report->tuning->result->hosts[i].recommended == TUNER_NO_POINT)
            g_ptr_array_add(objections, arena_printf(report->arena, "the search on %s has no recommendation",
                                                     ((TunedHost *)list_at(report->tuning->hosts, i))->name));
    }
    return objections;
}
