/* Puts the sections of a report in their order. */
#include "harness/report/section/sections.h"

Document *report_document(const Report *report)
{
    Document *document = document_new(report->arena);
    bool several = list_length(report->analyses) > 1, plots = report->figures && !report->recommendation;

    EACH (Analysis, analysis, report->analyses) {
        if (analysis->experiment->reading)
            document_add(document, PART_PARAGRAPH, "%s", analysis->experiment->reading);
    }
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
        if (!report->recommendation)
            section_making(document, analysis);
        if (plots)
            section_client_plots(document, report, analysis);
        section_tables(document, report, analysis);
        section_stalls(document, analysis);
        section_counts(document, analysis);
        section_why(document, report, analysis);
        section_cases(document, analysis);
        section_metrics(document, report, analysis);
        section_answers(document, report, analysis);
        section_ablation(document, report, analysis);
        section_waits(document, report, analysis);
        if (analysis->experiment->matrix->profile)
            section_profiles(document, analysis, NULL);
        if (plots)
            section_trial_plots(document, report, analysis);
        if (!report->recommendation)
            section_recipe(document, report, analysis);
        section_troubles(document, analysis);
    }
    return document;
}

char *report_html(const Report *report)
{
    Report illustrated = *report;
    GPtrArray *names = arena_list(report->arena);

    illustrated.figures = true;
    Document *document = report_document(&illustrated);

    EACH (Analysis, analysis, report->analyses) {
        const char *name = analysis->experiment->matrix->name;

        if (name)
            list_add_once(names, name);
    }
    document->title = names->len ? words_list(report->arena, names) : NULL;
    return document_html(document);
}
