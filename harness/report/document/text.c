/* A document for a mail: ASCII in 72 columns. Only letters that have no spelling in ASCII stay as they are. */
#include "harness/report/document/document.h"

#include <string.h>

#define WIDTH DOCUMENT_WIDTH
#define LABEL_WIDTH 11
#define NARROWEST 6

/* U+FFFD stands for a byte that was no UTF-8. */
static bool is_legible(gunichar c)
{
    return g_unichar_isgraph(c) && c != 0xfffd;
}

static const char *ascii(Arena *arena, const char *text)
{
    if (g_str_is_ascii(text) && !strchr(text, '\t'))
        return text;
    GString *plain = g_string_new(NULL);

    for (const char *at = arena_take(arena, g_utf8_make_valid(text, -1)); *at; at = g_utf8_next_char(at)) {
        g_autofree char *letter = g_strndup(at, (gsize)(g_utf8_next_char(at) - at));
        g_autofree char *spelling = g_str_to_ascii(letter, "C");

        g_string_append(plain, *spelling == '?' && is_legible(g_utf8_get_char(at)) ? letter : spelling);
    }
    return g_strdelimit(arena_take(arena, g_string_free(plain, FALSE)), "\t", ' ');
}

/* The columns that the first character takes on a terminal. */
static int character_width(const char *text)
{
    return g_unichar_iszerowidth(g_utf8_get_char(text)) ? 0 : 1 + g_unichar_iswide(g_utf8_get_char(text));
}

static int width_of(const char *text)
{
    int width = 0;

    for (; *text; text = g_utf8_next_char(text))
        width += character_width(text);
    return width;
}

/* Breaks at spaces, and within a word only if that is wider than a line. */
static GPtrArray *wrap(Arena *arena, const char *text, int width)
{
    GPtrArray *lines = arena_list(arena);

    do {
        const char *end = text;

        for (int used = 0; *end && *end != '\n' && ((used += character_width(end)) <= width || end == text);)
            end = g_utf8_next_char(end);
        int length = (int)(end - text);

        if (*end && *end != '\n') {
            while (length > 0 && text[length] != ' ')
                length--;
            length = length ? length : (int)(end - text);
        }
        g_ptr_array_add(lines, arena_take(arena, g_strndup(text, (gsize)length)));
        text += length;
        text += *text == '\n' ? 1 : strspn(text, " ");
    } while (*text);
    return lines;
}

static void end_line(GString *out)
{
    while (out->len && out->str[out->len - 1] == ' ')
        g_string_truncate(out, out->len - 1);
    g_string_append_c(out, '\n');
}

static void write_wrapped(Arena *arena, GString *out, const char *first, int indent, const char *text)
{
    if ((int)strlen(first) > indent) {
        write_wrapped(arena, out, "", 0, first);
        first = "";
    }
    EACH (char, line, wrap(arena, ascii(arena, text), WIDTH - indent)) {
        g_string_append_printf(out, "%-*s%s", indent, first, line);
        end_line(out);
        first = "";
    }
}

static int longest_word(Arena *arena, const Part *table, int column)
{
    int longest = NARROWEST;

    EACH (GPtrArray, row, table->rows) {
        g_auto(GStrv) words = g_strsplit(ascii(arena, list_at(row, column)), " ", -1);

        for (char **word = words; *word; word++)
            longest = MAX(longest, width_of(*word));
    }
    return longest;
}

/* The widest column of words that is wider than its least, or -1. */
static int widest_column(const Part *table, const int *widths, const int *least)
{
    int widest = -1;

    for (int i = 0; table->align[i]; i++) {
        if (table->align[i] == 'l' && widths[i] > (least ? least[i] : NARROWEST) &&
            (widest < 0 || widths[i] > widths[widest]))
            widest = i;
    }
    return widest;
}

/* Narrows the gaps first, then the columns that can break at a space, and then any column of words. Returns the gap. */
static int fit_columns(Arena *arena, const Part *table, int *widths, int columns)
{
    int *whole_words = ARENA_NEW(arena, int, columns);

    for (int i = 0; i < columns; i++)
        whole_words[i] = MIN(longest_word(arena, table, i), 3 * NARROWEST);
    for (int gap = 3;;) {
        int total = gap * (columns - 1), widest = widest_column(table, widths, whole_words);

        for (int i = 0; i < columns; i++)
            total += widths[i];
        widest = widest < 0 ? widest_column(table, widths, NULL) : widest;
        if (total <= WIDTH || (gap == 1 && widest < 0))
            return gap;
        if (gap > 2 || (gap == 2 && (widest < 0 || widths[widest] <= 3 * NARROWEST)))
            gap--;
        else
            widths[widest]--;
    }
}

static void pad(GString *out, int count)
{
    while (count-- > 0)
        g_string_append_c(out, ' ');
}

static void write_row(GString *out, const Part *table, const GPtrArray *row, const int *widths, int gap)
{
    g_autoptr(Arena) arena = arena_new();
    GPtrArray *cells = arena_list(arena);
    int height = 0;

    for (int i = 0; i < list_length(row); i++) {
        g_ptr_array_add(cells, wrap(arena, ascii(arena, list_at(row, i)), widths[i]));
        height = MAX(height, list_length(list_at(cells, i)));
    }
    for (int line = 0; line < height; line++) {
        for (int i = 0; i < list_length(row); i++) {
            const GPtrArray *cell = list_at(cells, i);
            const char *text = line < list_length(cell) ? list_at(cell, line) : "";
            int room = widths[i] - width_of(text), before = table->align[i] == 'l' ? 0 : room;

            pad(out, (i ? gap : 0) + before);
            g_string_append(out, text);
            pad(out, room - before);
        }
        end_line(out);
    }
}

static void write_table(Arena *arena, GString *out, const Part *table)
{
    int columns = (int)strlen(table->align), *widths = ARENA_NEW(arena, int, columns);

    if (table->text) {
        write_wrapped(arena, out, "", 0, table->text);
        end_line(out);
    }
    EACH (GPtrArray, row, table->rows) {
        for (int i = 0; i < columns; i++)
            widths[i] = MAX(MAX(widths[i], 1), width_of(ascii(arena, list_at(row, i))));
    }
    int gap = fit_columns(arena, table, widths, columns);

    EACH (GPtrArray, row, table->rows)
        write_row(out, table, row, widths, gap);
}

static void write_part(Arena *arena, GString *out, const Part *part)
{
    switch (part->kind) {
    case PART_FIGURE:
        break;
    case PART_HEADING:
        write_wrapped(arena, out, "", 0, part->text);
        g_string_append_printf(out, "%s\n",
                               arena_take(arena, g_strnfill(MIN(strlen(ascii(arena, part->text)), WIDTH), '-')));
        break;
    case PART_PARAGRAPH:
        write_wrapped(arena, out, "", 0, part->text);
        break;
    case PART_TABLE:
        write_table(arena, out, part);
        break;
    case PART_FIELD:
        write_wrapped(arena, out, *part->label ? arena_printf(arena, "%s: ", ascii(arena, part->label)) : "",
                      LABEL_WIDTH, part->text);
        break;
    case PART_ITEM:
        write_wrapped(arena, out, "- ", 2, part->text);
        break;
    case PART_CODE:
        g_string_append_printf(out, "%s\n", part->text);
        break;
    case PART_QUOTE:
        write_wrapped(arena, out, "", 4, part->text);
        break;
    }
}

char *document_text(const Document *document)
{
    g_autoptr(Arena) arena = arena_new();
    GString *out = g_string_new(NULL);
    const Part *previous = NULL;

    EACH (Part, part, document->parts) {
        if (part->kind == PART_FIGURE)
            continue;
        /* Fields, items and quotes follow their heading and each other without a gap. */
        if (previous && (part->kind < PART_FIELD || previous->kind == PART_PARAGRAPH || previous->kind == PART_TABLE ||
                         previous->kind == PART_CODE))
            g_string_append_c(out, '\n');
        write_part(arena, out, part);
        previous = part;
    }
    return g_string_free(out, FALSE);
}
