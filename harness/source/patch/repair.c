#include "harness/source/patch/repair.h"

#include <stdlib.h>
#include <string.h>

static int skip_space(const Line *line, int at)
{
    for (int width; (width = line_space_at(line, at));)
        at += width;
    return at;
}

/* Compares two lines, taking any run of white space as equal to any other, and ignoring it at both ends. */
static bool same_words(const Line *a, const Line *b)
{
    int i = skip_space(a, 0), j = skip_space(b, 0);

    while (i < a->length && j < b->length) {
        if (line_space_at(a, i) && line_space_at(b, j)) {
            i = skip_space(a, i);
            j = skip_space(b, j);
        } else if (a->text[i++] != b->text[j++]) {
            return false;
        }
    }
    return skip_space(a, i) == a->length && skip_space(b, j) == b->length && a->newline == b->newline;
}

static int count_leading(const Line *line, const char *set, char counted)
{
    int count = 0;

    for (int i = 0; i < line->length && line->text[i] && strchr(set, line->text[i]); i++)
        count += line->text[i] == counted;
    return count;
}

/* Reads a '-' line as context that lost its mark. Its dash is just before its text. */
static Line as_context(const Line *line)
{
    return (Line){.text = line->text - 1, .length = line->length + 1, .newline = line->newline, .kind = ' '};
}

static bool match_without_tabs(const Line *wanted, const Line *found)
{
    if (same_words(wanted, found))
        return true;
    if (wanted->kind != '-' || wanted->text[-1] != '-')
        return false;

    Line context = as_context(wanted);

    return same_words(&context, found);
}

static bool match_with_tabs(const Line *wanted, const Line *found)
{
    return match_without_tabs(wanted, found) &&
           (count_leading(wanted, " \t", '\t') == count_leading(found, " \t", '\t') ||
            skip_space(wanted, 0) == wanted->length);
}

LineMatch *repair_match_for(const Section *section)
{
    EACH (Hunk, hunk, section->hunks) {
        for (int i = 0; i < (int)hunk->lines->len; i++) {
            if (memchr(line_at(hunk->lines, i)->text, '\t', (size_t)line_at(hunk->lines, i)->length))
                return match_with_tabs;
        }
    }
    return match_without_tabs;
}

static int indentation(const Line *line)
{
    int columns = 0;

    for (int at = 0, width; (width = line_space_at(line, at)); at += width)
        columns++;
    return columns;
}

/* How the white space was damaged, as learnt from the hunk's old lines. The new lines are repaired in the same way. */
typedef struct {
    int tab_width; /* that leading tabs were expanded to, or 0 */
    bool no_break; /* spaces became no-break spaces */
    int add_cr;    /* 1 if lines lost a CR, -1 if they gained one */
    bool padded;   /* spaces were added at the ends */
} Damage;

static bool ends_in_cr(const Line *line)
{
    return line->length && line->text[line->length - 1] == '\r';
}

static bool ends_in_space(const Line *line)
{
    return line->length && line->text[line->length - 1] == ' ';
}

static void learn_damage(Damage *damage, const Line *mangled, const Line *real)
{
    int tabs = count_leading(real, "\t", '\t');

    /* The mark may have taken up a column, or been lost. */
    for (int width = 8; tabs && !damage->tab_width && !count_leading(mangled, " \t", '\t') && width >= 2; width /= 2) {
        if (abs(indentation(mangled) - (indentation(real) - tabs) - tabs * width) <= 1)
            damage->tab_width = width;
    }
    damage->no_break |=
        g_strstr_len(mangled->text, mangled->length, "\xc2\xa0") && !g_strstr_len(real->text, real->length, "\xc2\xa0");
    damage->padded |= ends_in_space(mangled) && !ends_in_space(real);
    if (ends_in_cr(real) != ends_in_cr(mangled))
        damage->add_cr = ends_in_cr(real) ? 1 : -1;
}

static void repair_added(Arena *arena, Line *line, const Damage *damage)
{
    GString *text = g_string_new_len(line->text, line->length - (damage->add_cr && ends_in_cr(line)));

    while (damage->padded && text->len && text->str[text->len - 1] == ' ')
        g_string_truncate(text, text->len - 1);
    if (damage->no_break)
        g_string_replace(text, "\xc2\xa0", " ", 0);

    int spaces = (int)strspn(text->str, " "), tabs = damage->tab_width ? (spaces + 1) / damage->tab_width : 0;

    if (tabs && spaces > 1) {
        g_string_erase(text, 0, MIN(spaces, tabs * damage->tab_width) - tabs);
        memset(text->str, '\t', (size_t)tabs);
    }
    if (damage->add_cr > 0 && line->newline)
        g_string_append_c(text, '\r');
    line->length = (int)text->len;
    line->text = arena_take(arena, g_string_free(text, FALSE));
}

Hunk *repair_hunk(Arena *arena, const Hunk *hunk, const GArray *lines, int at)
{
    Hunk *repaired = ARENA_NEW(arena, Hunk, 1);
    Damage damage = {0};
    int dashes = 0;

    *repaired = (Hunk){.line = hunk->line,
                       .start = hunk->start,
                       .lines = arena_own(arena, g_array_copy(hunk->lines), (GDestroyNotify)g_array_unref)};
    for (int i = 0; i < (int)repaired->lines->len; i++) {
        Line *line = line_at(repaired->lines, i);

        if (line->kind == '+')
            continue;

        const Line *real = line_at(lines, at++);

        if (!same_words(line, real)) {
            *line = as_context(line);
            dashes++;
        }
        learn_damage(&damage, line, real);
        *line = (Line){.text = real->text, .length = real->length, .newline = real->newline, .kind = line->kind};
    }
    for (int i = 0; i < (int)repaired->lines->len; i++) {
        if (line_at(repaired->lines, i)->kind == '+')
            repair_added(arena, line_at(repaired->lines, i), &damage);
    }
    return dashes == hunk->dashes ? repaired : NULL;
}
