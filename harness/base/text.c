#include "harness/base/text.h"

#include <string.h>

int text_distance(const char *a, const char *b)
{
    int na = (int)strnlen(a, 200), nb = (int)strnlen(b, 200), width = nb + 1;
    g_autofree int *cost = g_new0(int, (gsize)((na + 1) * width));

    for (int i = 0; i <= na; i++) {
        for (int j = 0; j <= nb; j++) {
            int *here = &cost[i * width + j];

            if (i == 0 || j == 0) {
                *here = i + j;
                continue;
            }
            *here = MIN(MIN(here[-1], here[-width]) + 1, here[-width - 1] + (a[i - 1] != b[j - 1]));
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                *here = MIN(*here, here[-2 * width - 2] + 1);
        }
    }
    return cost[na * width + nb];
}

const char *text_nearest(const char *text, const char *const *candidates)
{
    const char *nearest = NULL;

    for (int least = G_MAXINT; *candidates; candidates++) {
        int distance = text_distance(text, *candidates);

        if (distance < least) {
            least = distance;
            nearest = *candidates;
        }
    }
    return nearest;
}

int text_index(const char *const *names, const char *text)
{
    int i = 0;

    while (names[i + 1] && g_strcmp0(names[i], text) != 0)
        i++;
    return i;
}

char *text_join(const GPtrArray *list, const char *separator)
{
    GString *text = g_string_new(NULL);

    for (guint i = 0; list && i < list->len; i++)
        g_string_append_printf(text, "%s%s", i ? separator : "", (const char *)list->pdata[i]);
    return g_string_free(text, FALSE);
}

char *text_enumerate(const GPtrArray *texts, int most)
{
    GString *all = g_string_new(NULL);
    int count = (int)texts->len, shown = count > most ? most - 1 : count;

    for (int i = 0; i < shown; i++)
        g_string_append_printf(all, "%s%s", !i ? "" : i + 1 < count ? ", " : " and ", (char *)texts->pdata[i]);
    if (shown < count)
        g_string_append_printf(all, " and %d more", count - shown);
    return g_string_free(all, FALSE);
}

char *text_last_lines(const char *text, int count)
{
    const char *end = text + strlen(text), *start;

    while (end > text && g_ascii_isspace(end[-1]))
        end--;
    for (start = end; start > text && (start[-1] != '\n' || --count > 0);)
        start--;
    return g_strndup(start, (gsize)(end - start));
}

char *text_shortened(const char *text, int characters)
{
    if (g_utf8_strlen(text, -1) <= characters)
        return g_strdup(text);
    return g_strdup_printf("%.*s...", (int)(g_utf8_offset_to_pointer(text, characters) - text), text);
}

char *text_squeeze(char *text)
{
    char *end = text;

    for (const char *at = text; *at; at++) {
        if (at[0] != ' ' || at[1] != ' ')
            *end++ = *at;
    }
    *end = '\0';
    return text;
}

char *text_printable(const char *text)
{
    const char *end = text;

    while (g_ascii_isprint(*end))
        end++;
    if (!*end)
        return g_strdup(text);

    g_autofree char *valid = g_utf8_make_valid(text, -1);
    GString *clean = g_string_new(NULL);

    for (const char *at = valid; *at; at = g_utf8_next_char(at)) {
        gunichar c = g_utf8_get_char(at);

        if (c != '\r')
            g_string_append_unichar(clean, g_unichar_iscntrl(c) && c != '\n' && c != '\t' ? '?' : c);
    }
    return g_string_free(clean, FALSE);
}

static bool is_made_of(const char *text, const char *punctuation)
{
    for (const char *at = text; *at; at++) {
        if (!g_ascii_isalnum(*at) && !strchr(punctuation, *at))
            return false;
    }
    return *text != '\0';
}

char *text_shell_word(const char *word)
{
    return is_made_of(word, "._+-/=:,@%") ? g_strdup(word) : g_shell_quote(word);
}

bool text_is_name(const char *text)
{
    return is_made_of(text, "._+-") && !strchr(".+-", text[0]) && strlen(text) <= 64;
}

double text_match_number(const GMatchInfo *match, int group, double otherwise)
{
    g_autofree char *text = g_match_info_fetch(match, group);

    return text && *text ? g_ascii_strtod(text, NULL) : otherwise;
}

const char *plural(gint64 count)
{
    return count == 1 ? "" : "s";
}

const char *text_encoding(const char *data, gsize size)
{
    if (size >= 2 && (memcmp(data, "\xff\xfe", 2) == 0 || (data[0] && !data[1])))
        return "UTF-16LE";
    if (size >= 2 && (memcmp(data, "\xfe\xff", 2) == 0 || (!data[0] && data[1])))
        return "UTF-16BE";
    return g_utf8_validate_len(data, size, NULL) ? "UTF-8" : "WINDOWS-1252";
}

char *text_decode(GBytes *bytes)
{
    gsize size, length;
    const char *data = g_bytes_get_data(bytes, &size);
    g_autofree char *text =
        size ? g_convert(data, (gssize)size, "UTF-8", text_encoding(data, size), NULL, &length, NULL) : NULL;

    if (!size)
        return g_strdup("");
    if (!text || strlen(text) != length)
        return NULL;

    GString *plain = g_string_sized_new(length);

    for (const char *at = text + (g_str_has_prefix(text, "\xef\xbb\xbf") ? 3 : 0); *at; at++) {
        if (*at != '\r' || at[1] != '\n')
            g_string_append_c(plain, *at == '\r' ? '\n' : *at);
    }
    return g_string_free(plain, FALSE);
}
