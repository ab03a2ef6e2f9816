#include "harness/base/lines.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "harness/base/text.h"

#define CHUNK 65536
#define LONGEST_LINE ((gsize)1 << 30)

struct Lines {
    FILE *file;
    char *path;
    GIConv from_utf16;    /* NULL for other encodings */
    char raw[CHUNK];      /* starts with what the last chunk had of an unfinished character */
    gsize unfinished;     /* how many bytes that is */
    char text[2 * CHUNK]; /* the decoded chunk, as a string */
    const char *next;     /* in `text`; NULL before the first chunk */
    bool after_return;
};

Lines *lines_open(const char *path, GError **error)
{
    FILE *file = strcmp(path, "-") == 0 ? stdin : fopen(path, "rbe");

    if (!file) {
        error_set(error, ERROR_INPUT, "could not read %s: %s", path, g_strerror(errno));
        return NULL;
    }
    Lines *lines = g_new0(Lines, 1);

    lines->file = file;
    lines->path = g_strdup(path);
    return lines;
}

void lines_close(Lines *lines)
{
    if (lines->file != stdin)
        fclose(lines->file);
    if (lines->from_utf16)
        g_iconv_close(lines->from_utf16);
    g_free(lines->path);
    g_free(lines);
}

static LinesStatus read_chunk(Lines *lines, GError **error)
{
    gsize size = fread(lines->raw + lines->unfinished, 1, CHUNK - lines->unfinished, lines->file);
    gsize room = sizeof lines->text - 1;
    char *in = lines->raw, *out = lines->text;
    bool first = !lines->next;

    if (!interrupt_check(error))
        return LINES_FAILED;
    if (ferror(lines->file)) {
        error_set(error, ERROR_INPUT, "could not read %s: %s", lines->path, g_strerror(errno));
        return LINES_FAILED;
    }
    if (!size)
        return LINES_END;
    if (first && g_str_has_prefix(text_encoding(in, size), "UTF-16"))
        lines->from_utf16 = g_iconv_open("UTF-8", text_encoding(in, size));
    if (lines->from_utf16) {
        lines->unfinished += size;
        if (g_iconv(lines->from_utf16, &in, &lines->unfinished, &out, &room) == (gsize)-1 && errno != EINVAL)
            return LINES_NOT_TEXT;
        memmove(lines->raw, in, lines->unfinished);
    } else {
        out = (char *)memcpy(out, in, size) + size;
    }
    *out = '\0';
    lines->next = lines->text + (first && g_str_has_prefix(lines->text, "\xef\xbb\xbf") ? 3 : 0);
    return lines->text + strlen(lines->text) == out ? LINES_MORE : LINES_NOT_TEXT;
}

static LinesStatus decode(GString *line)
{
    if (g_utf8_validate_len(line->str, line->len, NULL))
        return LINES_MORE;
    g_autoptr(GBytes) bytes = g_bytes_new(line->str, line->len);
    g_autofree char *text = text_decode(bytes);

    g_string_assign(line, or_empty(text));
    return text ? LINES_MORE : LINES_NOT_TEXT;
}

LinesStatus lines_next(Lines *lines, GString *line, GError **error)
{
    for (g_string_truncate(line, 0); line->len < LONGEST_LINE;) {
        LinesStatus status = lines->next && *lines->next ? LINES_MORE : read_chunk(lines, error);

        if (status != LINES_MORE)
            return status == LINES_END && line->len ? decode(line) : status;
        lines->next += lines->after_return && *lines->next == '\n';
        size_t length = strcspn(lines->next, "\r\n");
        char end = lines->next[length];

        g_string_append_len(line, lines->next, (gssize)length);
        lines->next += length + (end != '\0');
        lines->after_return = end == '\r';
        if (end)
            return decode(line);
    }
    return LINES_NOT_TEXT;
}
