#include "harness/source/patch/patch.h"

#include <string.h>

bool patch_error(GError **error, const PatchText *text, int line, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    g_autofree char *message = g_strdup_vprintf(format, args);

    va_end(args);
    return error_set(error, ERROR_INPUT, "%s:%d: %s", text->name, text->lines_before + line, message);
}

GArray *lines_split(const char *text, size_t size)
{
    GArray *lines = g_array_new(FALSE, FALSE, sizeof(Line));
    Line batch[256];
    guint count = 0;

    for (size_t at = 0, length; at < size; at += length + 1) {
        const char *newline = memchr(text + at, '\n', size - at);

        length = newline ? (size_t)(newline - text) - at : size - at;
        batch[count++] = (Line){.text = text + at, .length = (int)length, .newline = newline != NULL, .kind = ' '};
        if (count == G_N_ELEMENTS(batch)) {
            g_array_append_vals(lines, batch, count);
            count = 0;
        }
    }
    return g_array_append_vals(lines, batch, count);
}

int hunk_count_except(const Hunk *hunk, char kind)
{
    int count = 0;

    for (int i = 0; i < (int)hunk->lines->len; i++)
        count += line_at(hunk->lines, i)->kind != kind;
    return count;
}
