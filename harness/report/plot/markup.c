#include "harness/report/plot/markup.h"

#include <string.h>

#include "harness/base/text.h"

void markup_append(GString *out, const char *text)
{
    g_autofree char *safe = text_printable(text);
    g_autoptr(GString) escaped = g_string_new(NULL);
    g_autofree char *markup = g_markup_escape_text(safe, -1);

    /* U+FFFE and U+FFFF are valid UTF-8, but XML forbids them. */
    g_string_assign(escaped, markup);
    g_string_replace(escaped, "\xEF\xBF\xBE", "?", 0);
    g_string_replace(escaped, "\xEF\xBF\xBF", "?", 0);
    g_string_append(out, escaped->str);
}

void markup_element(GString *out, const char *tag, const char *text)
{
    g_string_append_printf(out, "<%s>", tag);
    markup_append(out, text);
    g_string_append_printf(out, "</%s>", tag);
}

char *markup_svg(const char *body, const char *label, int width, int height, bool file)
{
    GString *out = g_string_new(NULL);

    g_string_append_printf(out,
                           "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%d\" viewBox=\"0 0 %d %d\" "
                           "font-family=\"Helvetica, Arial, sans-serif\" font-size=\"%g\" fill=\"currentColor\" "
                           "role=\"img\" aria-label=\"",
                           width, height, width, height, FONT);
    markup_append(out, label);
    g_string_append_printf(out, "\">\n%s%s</svg>\n",
                           file ? "<rect width=\"100%\" height=\"100%\" fill=\"#fff\"/>\n" : "", body);
    /* Not every program that reads SVG files knows currentColor. No text has a bare quote, so none is changed. */
    if (file)
        g_string_replace(out, "\"currentColor\"", "\"#111\"", 0);
    return g_string_free(out, FALSE);
}

static double letter_width(const char *at, double size)
{
    static const struct {
        const char *letters;
        double ems;
    } classes[] = {{"ijlI'.,:;|/\\ ", 0.34}, {"frt()[]-!", 0.42}, {"mMW%@", 1.0}, {"w+=<>#~^&", 0.84}};

    if ((guchar)*at > 127)
        return size * (g_utf8_get_char(at) < 0x100 ? 1.0 : 1.3);
    for (size_t i = 0; i < G_N_ELEMENTS(classes); i++) {
        if (strchr(classes[i].letters, *at))
            return size * classes[i].ems;
    }
    return size * (g_ascii_isupper(*at) ? 0.79 : 0.64);
}

double markup_width(const char *text, double size)
{
    g_autofree char *safe = text_printable(text);
    double width = 0;

    for (const char *at = safe; *at; at = g_utf8_next_char(at))
        width += letter_width(at, size);
    return width;
}

/* The end of the longest prefix that fits the width. */
static const char *fitting_end(const char *at, double size, double width)
{
    for (; *at && (width -= letter_width(at, size)) >= 0; at = g_utf8_next_char(at))
        continue;
    return at;
}

const char *markup_fit(Arena *arena, const char *text, double size, double width)
{
    const char *safe = arena_take(arena, text_printable(text));

    if (markup_width(safe, size) <= width)
        return safe;
    double half = (width - size) / 2;
    const char *head = fitting_end(safe, size, half);
    g_autofree char *reversed = g_utf8_strreverse(head, -1);
    const char *tail = head + strlen(head) - (fitting_end(reversed, size, half) - reversed);

    return arena_printf(arena, "%.*s\u2026%s", (int)(head - safe), safe, tail);
}

GPtrArray *markup_wrap(Arena *arena, const char *text, double size, double width)
{
    GPtrArray *lines = arena_list(arena);

    for (const char *at = arena_take(arena, text_printable(text)); *at; at += strspn(at, " ")) {
        const char *end = MAX(fitting_end(at, size, width), g_utf8_next_char(at));
        const char *space = *end ? g_strrstr_len(at, end - at + 1, " ") : NULL;

        end = space && space > at ? space : end;
        g_ptr_array_add(lines, arena_take(arena, g_strndup(at, (gsize)(end - at))));
        at = end;
    }
    return lines;
}
