/* A document as the body of a manual page. It has no tables: a list of terms is a run of fields. */
#include "harness/report/document/document.h"

static void write_line(GString *out, const char *request, const char *text)
{
    g_string_append_printf(out, "%s\\&", request);
    for (const char *at = text; *at; at++) {
        const char *escape = *at == '\\' ? "\\e" : (*at == '-' ? "\\-" : (*at == '\n' ? "\n\\&" : NULL));

        if (*at == '\'' || *at == '"' || *at == '~')
            escape = *at == '~' ? "\\(ti" : (*at == '"' ? "\\(dq" : "\\(aq");
        g_string_append_len(out, escape ? escape : at, escape ? -1 : 1);
    }
    g_string_append_c(out, '\n');
}

char *document_roff(const Document *document)
{
    static const char *const requests[] = {
        [PART_HEADING] = ".SH ",       [PART_PARAGRAPH] = ".PP\n",  [PART_FIELD] = "",
        [PART_ITEM] = ".IP \\(bu 2\n", [PART_QUOTE] = ".IP\n.EX\n", [PART_CODE] = ".IP\n.EX\n"};
    GString *out = g_string_new(NULL);

    EACH (Part, part, document->parts) {
        if (part->kind == PART_FIELD)
            write_line(out, ".TP\n.B ", part->label);
        if (part->kind != PART_FIGURE && part->kind != PART_TABLE)
            write_line(out, requests[part->kind], part->text);
        if (part->kind == PART_QUOTE || part->kind == PART_CODE)
            g_string_append(out, ".EE\n");
    }
    return g_string_free(out, FALSE);
}
