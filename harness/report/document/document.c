#include "harness/report/document/document.h"

#include <string.h>

#include "harness/base/text.h"
#include "harness/report/plot/plot.h"

Document *document_new(Arena *arena)
{
    Document *document = ARENA_NEW(arena, Document, 1);

    *document = (Document){arena, .parts = arena_list(arena)};
    return document;
}

static char *shown(const Document *document, const char *text)
{
    g_autofree char *harmless = text_without_credentials(text);

    return arena_take(document->arena, text_printable(harmless));
}

static Part *add_part(Document *document, PartKind kind, const char *text)
{
    Part *part = ARENA_NEW(document->arena, Part, 1);

    part->kind = kind;
    if (text)
        part->text = kind == PART_CODE ? arena_take(document->arena, text_printable(text)) : shown(document, text);
    g_ptr_array_add(document->parts, part);
    return part;
}

Part *document_add(Document *document, PartKind kind, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);

    va_end(arguments);
    return add_part(document, kind, text);
}

void document_field(Document *document, const char *label, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);

    va_end(arguments);
    add_part(document, PART_FIELD, text)->label = shown(document, label);
}

Part *document_table(Document *document, const char *caption, const char *align)
{
    Part *table = add_part(document, PART_TABLE, caption);

    table->align = arena_copy(document->arena, align);
    table->rows = arena_list(document->arena);
    return table;
}

void document_link(Document *document, Part *table, int column, const char *link)
{
    const GPtrArray *row = list_last(table->rows);

    if (!table->links)
        table->links = arena_own(document->arena, g_hash_table_new(NULL, NULL), (GDestroyNotify)g_hash_table_unref);
    g_hash_table_insert(table->links, list_at(row, column), arena_copy(document->arena, link));
}

Part *document_figure(Document *document, const char *name, Figure figure)
{
    Part *part = add_part(document, PART_FIGURE, NULL);

    part->label = arena_copy(document->arena, name);
    part->figure = figure;
    return part;
}

static char *draw_plot(const void *plot, int width, bool file)
{
    return plot_svg(plot, width, file);
}

Part *document_plot(Document *document, const char *name, const Plot *plot)
{
    return document_figure(document, name, (Figure){draw_plot, plot, plot->wide});
}

void document_row(Document *document, Part *table, const char *const *texts)
{
    GPtrArray *row = arena_list(document->arena);

    for (size_t i = 0; i < strlen(table->align); i++)
        g_ptr_array_add(row, g_strdelimit(shown(document, texts[i]), "\n\t", ' '));
    g_ptr_array_add(table->rows, row);
}
