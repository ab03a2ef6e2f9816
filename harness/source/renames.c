#include "harness/source/renames.h"

#include <string.h>

static GRegex *word_regex(const char *word)
{
    g_autofree char *escaped = g_regex_escape_string(word, -1), *pattern = g_strdup_printf("\\b%s\\b", escaped);

    return g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
}

static bool mentions(char *const *lines, const char *word)
{
    g_autoptr(GRegex) regex = word_regex(word);

    while (*lines && !g_regex_match(regex, *lines, 0, NULL))
        lines++;
    return *lines;
}

static bool is_static(char *const *lines, const CFunction *function)
{
    const char *above = function->first > 1 ? lines[function->first - 2] : "";

    return g_str_has_prefix(lines[function->first - 1], "static ") ||
           (g_str_has_prefix(above, "static ") && !strchr(above, ';'));
}

void renames_undo(char *const *old_lines, const GPtrArray *older, char **lines, const GPtrArray *newer)
{
    for (int i = 0; older->len == newer->len && i < list_length(older); i++) {
        const CFunction *before = list_at(older, i), *after = list_at(newer, i);

        if (strcmp(before->name, after->name) == 0 || !is_static(old_lines, before) ||
            mentions(old_lines, after->name) || mentions(lines, before->name))
            continue;
        g_autoptr(GRegex) name = word_regex(after->name);

        for (char **line = lines; *line; line++) {
            g_autofree char *text = *line;

            *line = g_regex_replace_literal(name, text, -1, 0, before->name, 0, NULL);
        }
    }
}
