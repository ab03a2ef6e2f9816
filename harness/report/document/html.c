/* A document as one HTML file, which runs no script and loads nothing. */
#include "harness/report/document/document.h"

#include <string.h>

#include "harness/base/text.h"
#include "harness/report/plot/markup.h"

#define SMALL_PLOT 400
#define LARGE_PLOT 1100
#define LONGEST_WORD 11 /* a table may break a longer one to fit a phone */

extern const unsigned char page_css[], page_html[];

/* The link may be NULL. */
static void write_linked(GString *out, const char *html, const char *link)
{
    g_autofree char *escaped = link ? g_uri_escape_string(link, "/", FALSE) : NULL;

    if (link)
        g_string_append_printf(out, "<a href=\"./%s\">", escaped);
    g_string_append_printf(out, "%s%s", html, link ? "</a>" : "");
}

static void write_text(GString *out, const char *tag, const Part *part)
{
    g_autoptr(GString) text = g_string_new(NULL);

    markup_append(text, part->text);
    g_string_append_printf(out, "<%s>", tag);
    write_linked(out, text->str, part->link);
    g_string_append_printf(out, "</%s>\n", tag);
}

static void write_field(GString *out, const char *tag, const Part *part)
{
    if (*part->label)
        markup_element(out, "dt", part->label);
    write_text(out, tag, part);
}

static bool has_long_word(const char *text)
{
    for (; *text; text++) {
        if (strcspn(text, " ") > LONGEST_WORD)
            return true;
    }
    return false;
}

static void write_row(GString *out, const char *tag, const GPtrArray *row, const Part *table)
{
    const char *align = table->align;
    static const char *const classes[2][2] = {{"", " class=\"long\""}, {" class=\"r\"", " class=\"r long\""}};

    g_string_append(out, "<tr>");
    EACH (char, text, row) {
        g_autoptr(GString) cell = g_string_new(NULL);

        g_string_append_printf(out, "<%s%s>", tag, classes[*align++ == 'r'][has_long_word(text)]);
        markup_append(cell, text);
        g_string_replace(cell, "/", "/<wbr>", 0);
        write_linked(out, cell->str, table->links ? g_hash_table_lookup(table->links, text) : NULL);
        g_string_append_printf(out, "</%s>", tag);
    }
    g_string_append(out, "</tr>\n");
}

static void write_table(GString *out, const char *tag, const Part *table)
{
    g_string_append(out, "<div class=\"table\">");
    if (table->text)
        write_text(out, tag, table);
    g_string_append(out, "<div><table>\n<thead>");
    for (int i = 0; i < list_length(table->rows); i++) {
        write_row(out, i ? "td" : "th", list_at(table->rows, i), table);
        g_string_append(out, i ? "" : "</thead>\n");
    }
    g_string_append(out, "</table></div></div>\n");
}

static void write_drawing(GString *out, const char *tag, const char *class, const Figure *figure, int width)
{
    g_autofree char *drawing = figure->draw(figure->subject, width, false), *svg = text_without_credentials(drawing);

    g_string_append_printf(out, "<%s class=\"%s\">%s</%s>\n", tag, class, svg, tag);
}

static void write_figure(GString *out, const char *tag, const Part *part)
{
    write_drawing(out, tag, part->figure.wide ? "small" : "plot", &part->figure, SMALL_PLOT);
    if (part->figure.wide)
        write_drawing(out, tag, "large", &part->figure, LARGE_PLOT);
}

/* Successive parts of one kind, such as items, share one enclosing element. */
static const struct {
    void (*write)(GString *out, const char *tag, const Part *part);
    const char *tag, *open, *close;
} kinds[] = {
    [PART_HEADING] = {write_text, "h2", "", ""},
    [PART_PARAGRAPH] = {write_text, "p", "", ""},
    [PART_TABLE] = {write_table, "p", "", ""},
    [PART_FIELD] = {write_field, "dd", "<dl>\n", "</dl>\n"},
    [PART_ITEM] = {write_text, "li", "<ul>\n", "</ul>\n"},
    [PART_QUOTE] = {write_text, "pre", "", ""},
    [PART_CODE] = {write_text, "pre", "", ""},
    [PART_FIGURE] = {write_figure, "figure", "<div class=\"figures\">\n", "</div>\n"},
};

char *document_html(const Document *document)
{
    GString *out = g_string_new((const char *)page_html);
    g_autofree char *title = text_without_credentials(document->title ? document->title : "pgjoust");
    const Part *previous = NULL;

    markup_element(out, "title", title);
    g_string_append_printf(out, "\n<style>\n%s</style>\n<body>\n", page_css);
    markup_element(out, "h1", title);
    EACH (Part, part, document->parts) {
        if (!previous || previous->kind != part->kind)
            g_string_append_printf(out, "%s%s", previous ? kinds[previous->kind].close : "", kinds[part->kind].open);
        kinds[part->kind].write(out, kinds[part->kind].tag, part);
        previous = part;
    }
    g_string_append_printf(out, "%s</body>\n</html>\n", previous ? kinds[previous->kind].close : "");
    return g_string_free(out, FALSE);
}
