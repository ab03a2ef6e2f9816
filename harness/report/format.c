#include "harness/report/format.h"

#include <string.h>

#include "harness/base/text.h"

extern const Format header_format, patch_format;

static const Format text_format = {"text", .document = document_text};
static const Format markdown_format = {"markdown", .document = document_markdown};
static const Format csv_format = {"csv", document_csv, report_csv, .for_programs = true, .omits_warnings = true};
static const Format json_format = {"json", document_json, report_json, .for_programs = true};
static const Format html_format = {"html", document_html, report_html, .has_plots = true};

const Format *const formats[] = {&text_format, &markdown_format, &csv_format,   &json_format,
                                 &html_format, &header_format,   &patch_format, NULL};

const Format *format_find(const char *name)
{
    const Format *const *format = formats;

    while (*format && strcmp((*format)->name, name) != 0)
        format++;
    return *format;
}

char *format_names(bool constants, const char *separator)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();

    for (const Format *const *format = formats; *format; format++) {
        if (constants || !(*format)->constants)
            g_ptr_array_add(names, (void *)(*format)->name);
    }
    return text_join(names, separator);
}

char *format_render(const Format *format, const Report *report, GError **error)
{
    g_assert(!format->constants || report->tuning);
    if (format->constants)
        return format->constants(report, error);
    if (report_is_calibration(report))
        return format->document(report_calibration(report, format->for_programs));
    return format->report ? format->report(report) : format->document(report_document(report));
}
