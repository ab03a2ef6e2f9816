#include "harness/source/patch/parser.h"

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
        batch[count++] = (Line){text + at, (int)length, newline != NULL, ' '};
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

bool parser_at_end(const Parser *parser)
{
    return parser->next >= (int)parser->lines->len;
}

const char *parser_peek(const Parser *parser, int ahead)
{
    int i = parser->next + ahead;

    return i < (int)parser->lines->len ? parser->copy + (line_at(parser->lines, i)->text - parser->data) : "";
}

bool parser_sees(const Parser *parser, int ahead, const char *prefix)
{
    return strncmp(parser_peek(parser, ahead), prefix, strlen(prefix)) == 0;
}

bool parser_match(Parser *parser, const char *pattern, const char *text, GMatchInfo **match)
{
    GRegex *regex = g_hash_table_lookup(parser->regexes, pattern);

    if (!regex)
        g_hash_table_insert(parser->regexes, (void *)pattern, regex = g_regex_new(pattern, G_REGEX_RAW, 0, NULL));
    return g_regex_match_full(regex, text, (gssize)strnlen(text, 4 * MAX_PATH_LENGTH), 0, 0, match, NULL);
}

bool parser_sees_unified(const Parser *parser)
{
    return parser_sees(parser, 0, "--- ") && parser_sees(parser, 1, "+++ ");
}

bool parser_sees_context(const Parser *parser)
{
    return parser_sees(parser, 0, "*** ") && parser_sees(parser, 1, "--- ") &&
           parser_sees(parser, 2, "***************");
}
