#include "harness/report/sections.h"

#include <string.h>

const Format formats[] = {
    {"text", NULL, document_text},        {"markdown", NULL, document_markdown}, {"csv", report_csv, document_csv},
    {"json", report_json, document_json}, {"html", NULL, document_html},         {0},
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

bool report_regresses(const Report *report)
{
    EACH (Analysis, analysis, report->analyses) {
        EACH (Overview, overview, analysis->overviews) {
            if (overview->regresses)
                return true;
        }
    }
    return false;
}

Document *report_document(const Report *report)
{
    Document *document = document_new(report->arena);
    bool several = list_length(report->analyses) > 1;

    if (report->tuning)
        section_tuning(document, report);
    else
        section_conclusion(document, report);
    EACH (Analysis, analysis, report->analyses) {
        if (several)
            document_add(document, PART_HEADING, "%s (%s)", analysis->experiment->matrix->name,
                         analysis->experiment->id);
        section_tables(document, report, analysis);
        section_ablation(document, report, analysis);
        section_metrics(document, report, analysis);
        section_waits(document, report, analysis);
        section_profiles(document, analysis);
        if (!report->recommendation)
            section_recipe(document, analysis);
        section_troubles(document, analysis);
    }
    return document;
}
