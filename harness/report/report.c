#include "harness/report/section/sections.h"

#include <string.h>

const Format formats[] = {
    {"text", NULL, document_text},        {"markdown", NULL, document_markdown}, {"csv", report_csv, document_csv},
    {"json", report_json, document_json}, {"html", report_html, document_html},  {0},
};

const Format *format_find(const char *name)
{
    const Format *format = formats;

    while (format->name && strcmp(format->name, name) != 0)
        format++;
    return format->name ? format : NULL;
}

char *report_render(const Report *report, const Format *format)
{
    return format->report ? format->report(report) : format->document(report_document(report));
}

char *report_html(const Report *report)
{
    Report illustrated = *report;
    GPtrArray *names = arena_list(report->arena);

    illustrated.figures = true;
    Document *document = report_document(&illustrated);

    EACH (Analysis, analysis, report->analyses) {
        const char *name = analysis->experiment->matrix->name;

        if (name && !g_ptr_array_find_with_equal_func(names, name, g_str_equal, NULL))
            g_ptr_array_add(names, (void *)name);
    }
    document->title = names->len ? words_list(report->arena, names) : NULL;
    return document_html(document);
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
                g_ptr_array_add(objections, arena_printf(report->arena, "%s%s is %s in %s (%s)", start,
                                                         overview->variant->name, metric_info[analysis->metric].worse,
                                                         analysis_place(analysis, worst->cell, true),
                                                         format_change(worst->interval.change).text));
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

Document *report_document(const Report *report)
{
    Document *document = document_new(report->arena);
    bool several = list_length(report->analyses) > 1, plots = report->figures && !report->recommendation;

    if (report->tuning) {
        section_gaps(document, report);
        section_tuning(document, report);
    } else {
        section_conclusion(document, report);
    }
    EACH (Analysis, analysis, report->analyses) {
        if (several)
            document_add(document, PART_HEADING, "%s (%s)", analysis->experiment->matrix->name,
                         analysis->experiment->id);
        if (plots)
            section_client_plots(document, report, analysis);
        section_tables(document, report, analysis);
        section_ablation(document, report, analysis);
        section_metrics(document, report, analysis);
        section_waits(document, report, analysis);
        section_profiles(document, analysis);
        if (plots)
            section_trial_plots(document, report, analysis);
        if (!report->recommendation)
            section_recipe(document, analysis);
        section_troubles(document, analysis);
    }
    return document;
}
