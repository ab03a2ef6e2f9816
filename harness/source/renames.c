#include "harness/source/renames.h"

#include <string.h>

static GRegex *word_regex(const char *word)
{
    g_autofree char *escaped = g_regex_escape_string(word, -1), *pattern = g_strdup_printf("\\b%s\\b", escaped);

    return g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
}

static bool mentions(const ChangedFile *file, const char *word)
{
    g_autoptr(GRegex) regex = word_regex(word);

    for (int i = 0; i < file->n_lines; i++) {
        if (g_regex_match(regex, file->lines[i], 0, NULL))
            return true;
    }
    return false;
}

static bool is_static(const ChangedFile *file, const CFunction *function)
{
    return g_str_has_prefix(file->lines[function->first - 1], "static ") ||
           (function->first > 1 && g_str_has_prefix(file->lines[function->first - 2], "static ") &&
            !strchr(file->lines[function->first - 2], ';'));
}

void renames_undo(const ChangedFile *older, ChangedFile *newer)
{
    for (int i = 0; older->functions->len == newer->functions->len && i < list_length(older->functions); i++) {
        const CFunction *before = list_at(older->functions, i), *after = list_at(newer->functions, i);

        if (strcmp(before->name, after->name) == 0 || !is_static(older, before) || mentions(older, after->name) ||
            mentions(newer, before->name))
            continue;
        g_autoptr(GRegex) name = word_regex(after->name);

        for (char **line = newer->lines; *line; line++) {
            g_autofree char *text = *line;

            *line = g_regex_replace_literal(name, text, -1, 0, before->name, 0, NULL);
        }
    }
}
