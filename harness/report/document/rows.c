/* A document's tables for programs. A right-aligned column holds numbers, and any other holds text. */
#include "harness/report/document/document.h"

#include <string.h>

#include "harness/base/json.h"
#include "harness/base/units.h"

/* A spreadsheet would run text that starts like a formula. */
static void write_field(GString *out, const char *text, char align)
{
    double number;
    bool formula = *text && strchr("=+-@", *text) && !(align == 'r' && parse_number(text, &number));
    g_autoptr(GString) field = g_string_new(formula ? "'" : "");

    g_string_append(field, text);
    g_string_replace(field, "\"", "\"\"", 0);
    g_string_append_printf(out, strpbrk(text, ",;\"") ? "\"%s\"" : "%s", field->str);
}

char *document_csv(const Document *document)
{
    GString *out = g_string_new(NULL);

    EACH (Part, part, document->parts) {
        EACH (GPtrArray, row, part->rows) {
            for (int i = 0; i < list_length(row); i++) {
                write_field(out, list_at(row, i), part->align[i]);
                g_string_append_c(out, i + 1 < list_length(row) ? ',' : '\n');
            }
        }
    }
    return g_string_free(out, FALSE);
}

char *document_json(const Document *document)
{
    json_t *rows = json_array();

    EACH (Part, part, document->parts) {
        for (int i = 1; i < list_length(part->rows); i++) {
            const GPtrArray *header = list_at(part->rows, 0), *row = list_at(part->rows, i);
            json_t *object = json_object();

            for (int j = 0; j < list_length(row); j++)
                json_object_set_new(object, list_at(header, j),
                                    part->align[j] == 'r' ? json_value(list_at(row, j)) : json_text(list_at(row, j)));
            json_array_append_new(rows, object);
        }
    }
    return json_finish(rows);
}
