/* A document as GitHub's Markdown. */
#include "harness/report/document/document.h"

#include <string.h>

static void write_escaped(GString *out, const char *text)
{
    for (const char *at = text; *at; at++) {
        bool starts_block = at == text && strchr("#+-=", *at) && !g_ascii_isdigit(at[1]);
        bool within_word = *at == '_' && at > text && g_ascii_isalnum(at[-1]) && g_ascii_isalnum(at[1]);

        if (starts_block || (strchr("\\`*_[]<>|&~$", *at) && !within_word))
            g_string_append_c(out, '\\');
        g_string_append_c(out, *at == '\n' ? ' ' : *at);
    }
}

static void write_line(GString *out, const char *prefix, const char *text)
{
    g_string_append(out, prefix);
    write_escaped(out, text);
    g_string_append_c(out, '\n');
}

static void write_table(GString *out, const Part *table)
{
    if (table->text) {
        write_line(out, "", table->text);
        g_string_append_c(out, '\n');
    }
    EACH (GPtrArray, row, table->rows) {
        EACH (char, text, row) {
            g_string_append(out, "| ");
            write_escaped(out, text);
            g_string_append_c(out, ' ');
        }
        g_string_append(out, "|\n");
        for (const char *align = table->align; row == list_at(table->rows, 0) && *align; align++)
            g_string_append_printf(out, "|%s%s", *align == 'l' ? "---" : "--:", align[1] ? "" : "|\n");
    }
}

/* The fence is longer than any that the text could hold. */
static void write_quote(GString *out, const char *text)
{
    gsize longest = 2;

    for (const char *at = text; *at; at++)
        longest = MAX(longest, strspn(at, "`"));
    g_autofree char *fence = g_strnfill(longest + 1, '`');

    g_string_append_printf(out, "%s\n%s\n%s\n", fence, text, fence);
}

char *document_markdown(const Document *document)
{
    GString *out = g_string_new(NULL);
    const Part *previous = NULL;

    EACH (Part, part, document->parts) {
        if (part->kind == PART_FIGURE)
            continue;
        if (previous && !(previous->kind == part->kind && (part->kind == PART_FIELD || part->kind == PART_ITEM)))
            g_string_append_c(out, '\n');
        if (part->kind == PART_TABLE) {
            write_table(out, part);
        } else if (part->kind == PART_QUOTE || part->kind == PART_CODE) {
            write_quote(out, part->text);
        } else if (part->kind == PART_FIELD && *part->label) {
            g_string_append(out, "- **");
            write_escaped(out, part->label);
            write_line(out, ":** ", part->text);
        } else {
            static const char *const prefixes[] = {
                [PART_HEADING] = "## ", [PART_PARAGRAPH] = "", [PART_FIELD] = "  - ", [PART_ITEM] = "- "};

            write_line(out, prefixes[part->kind], part->text);
        }
        previous = part;
    }
    return g_string_free(out, FALSE);
}
