/* Reads unified and context hunks into one form. The line counts in a hunk's header show whether it is complete. */
#include <stdlib.h>
#include <string.h>

#include "harness/source/patch/parser.h"

/* What diff gives by default. */
#define USUAL_CONTEXT 3

static int capture_number(const GMatchInfo *match, int group, int fallback)
{
    g_autofree char *text = g_match_info_fetch(match, group);

    return text && *text ? (int)strtol(text, NULL, 10) : fallback;
}

static Hunk *add_hunk(Parser *parser, Section *section)
{
    Hunk *hunk = ARENA_NEW(parser->arena, Hunk, 1);

    hunk->line = ++parser->next;
    hunk->lines = arena_own(parser->arena, g_array_new(FALSE, FALSE, sizeof(Line)), (GDestroyNotify)g_array_unref);
    g_ptr_array_add(section->hunks, hunk);
    return hunk;
}

/* Takes the next line without its mark, which is `width` wide, and any "\ No newline at end of file" after it. */
static void take_line(Parser *parser, GArray *lines, char kind, int width)
{
    Line line = *line_at(parser->lines, parser->next++);

    line.length -= parser->crlf && line.length && line.text[line.length - 1] == '\r';
    width = MIN(width, line.length);
    line = (Line){.text = line.text + width,
                  .length = line.length - width,
                  .newline = !parser_sees(parser, 0, "\\ "),
                  .kind = kind};
    parser->next += !line.newline;
    g_array_append_val(lines, line);
}

static bool ends_early(const Parser *parser, const Hunk *hunk, GError **error)
{
    return patch_error(error, parser->text, hunk->line,
                       "the hunk ends early\nhint: The patch is cut off, or a mail program changed its lines.");
}

static bool miscounted(const Parser *parser, const Hunk *hunk, GError **error)
{
    return patch_error(error, parser->text, hunk->line,
                       "the hunk has other lines than its header counts\n"
                       "hint: Was the patch edited by hand, or wrapped by a mail program? Get it again.");
}

static bool sees_header(const Parser *parser)
{
    return parser_at_end(parser) || parser_sees(parser, 0, "@@ -") || parser_sees(parser, 0, "diff -") ||
           parser_sees(parser, 0, "Index: ") || parser_sees(parser, 0, "***************") ||
           (parser_sees_unified(parser) && parser_sees(parser, 2, "@@ -")) || parser_sees_context(parser);
}

/* Whether more changed lines follow a hunk's end. Ignoring them would build something other than the author meant. */
static bool has_more_changes(Parser *parser, const char *marks)
{
    Parser ahead = *parser;

    while (parser_sees(&ahead, 0, " "))
        ahead.next++;

    const char *line = parser_peek(&ahead, 0);

    /* A mail's signature, a row of dashes and a MIME boundary are not changed lines. */
    return *line && strchr(marks, *line) && !sees_header(&ahead) &&
           !parser_match(parser, "^---? ?$|^-----|^--[-=_]*[0-9A-Za-z=_.-]{8,}", line, NULL);
}

static bool finish_hunk(Parser *parser, const Hunk *hunk, const char *marks, GError **error)
{
    bool old_ended = false, new_ended = false;

    for (int i = 0; i < (int)hunk->lines->len; i++) {
        const Line *line = line_at(hunk->lines, i);

        if ((old_ended && line->kind != '+') || (new_ended && line->kind != '-'))
            return patch_error(error, parser->text, hunk->line, "the hunk goes on after the end of the file");
        old_ended |= !line->newline && line->kind != '+';
        new_ended |= !line->newline && line->kind != '-';
    }
    return (hunk->lines->len && !has_more_changes(parser, marks)) || miscounted(parser, hunk, error);
}

/* Editors drop empty lines from the end of a patch. They are put back here, and checked when the hunk is placed. */
static bool restore_empty_lines(const Parser *parser, Hunk *hunk, int old_left, int new_left)
{
    if (!parser_at_end(parser) || old_left != new_left || old_left > USUAL_CONTEXT || !hunk_count_except(hunk, ' '))
        return false;
    while (old_left-- > 0)
        g_array_append_vals(hunk->lines, &(Line){.text = "", .length = 0, .newline = true, .kind = ' '}, 1);
    return hunk->damaged = true;
}

static bool parse_unified_lines(Parser *parser, Hunk *hunk, int old_left, int new_left, GError **error)
{
    int removed = 0;

    while (old_left > 0 || new_left > 0) {
        char first = parser_peek(parser, 0)[0], kind = first == '+' || first == '-' ? first : ' ';

        /* A context line such as "-- comment" that lost its mark was counted on the old side alone. */
        if (!old_left && kind != '+' && hunk->damaged && new_left <= removed) {
            hunk->dashes = new_left;
            return true;
        }
        if (sees_header(parser) && !(kind == '-' && old_left == 1 && new_left == 1))
            return restore_empty_lines(parser, hunk, old_left, new_left) || ends_early(parser, hunk, error);
        old_left -= kind != '+';
        new_left -= kind != '-';
        removed += kind == '-';
        if (old_left < 0 || new_left < 0)
            return miscounted(parser, hunk, error);
        hunk->damaged |= first && first != kind;
        take_line(parser, hunk->lines, kind, first == kind);
    }
    return true;
}

/* Passes over empty lines, if a hunk comes after them. */
static bool sees_next_hunk(Parser *parser, const char *prefix)
{
    int gap = 0;

    while (gap < USUAL_CONTEXT && !*parser_peek(parser, gap))
        gap++;
    if (!parser_sees(parser, gap, prefix))
        return false;
    parser->next += gap;
    return true;
}

bool parse_unified_hunks(Parser *parser, Section *section, GError **error)
{
    do {
        g_autoptr(GMatchInfo) match = NULL;

        if (!parser_match(parser, "^@@ -(\\d{1,9})(?:,(\\d{1,9}))? \\+\\d+(?:,(\\d{1,9}))? @@", parser_peek(parser, 0),
                          &match))
            return patch_error(error, parser->text, parser->next + 1, "a hunk's header is missing or malformed");

        Hunk *hunk = add_hunk(parser, section);
        int n_old = capture_number(match, 2, 1);

        /* An empty range is named by the line before it. */
        hunk->start = capture_number(match, 1, 0) - (n_old > 0);
        if (!parse_unified_lines(parser, hunk, n_old, capture_number(match, 3, 1), error) ||
            !finish_hunk(parser, hunk, "+-", error))
            return false;
    } while (sees_next_hunk(parser, "@@ "));
    return true;
}

/* A context hunk's range: "3,7", or "3". The second form means one line or none, and is counted as one. */
typedef struct {
    int first, count;
} Range;

static bool sees_range(Parser *parser, const char *pattern, Range *range)
{
    g_autoptr(GMatchInfo) match = NULL;

    if (!parser_match(parser, pattern, parser_peek(parser, 0), &match))
        return false;
    range->first = capture_number(match, 1, 0);
    range->count = capture_number(match, 2, range->first) - range->first + 1;
    return true;
}

static bool sees_new_range(Parser *parser, Range *range)
{
    return parser_sees(parser, 0, "--- ") && sees_range(parser, "^--- (\\d{1,9})(?:,(\\d{1,9}))? ----+ *$", range);
}

static bool sees_mark(const Parser *parser, const char *marks)
{
    const char *line = parser_peek(parser, 0);

    return line[0] && strchr(marks, line[0]) && strchr(" \t", line[1]);
}

static void take_context_line(Parser *parser, Hunk *hunk, GArray *side, const char *marks)
{
    const char *line = parser_peek(parser, 0);
    bool marked = sees_mark(parser, marks);

    hunk->damaged |= *line && !marked;
    take_line(parser, side, marked ? *line : ' ', marked ? 2 : 0);
}

static int count_kind(const GArray *lines, char kind)
{
    return (int)lines->len - hunk_count_except(&(Hunk){.lines = (GArray *)lines}, kind);
}

/* Joins a context hunk's old and new lines. diff leaves out a side that has only context. */
static bool merge_sides(Hunk *hunk, const GArray *old, const GArray *new)
{
    for (int i = 0, j = 0, n_old = (int)old->len, n_new = (int)new->len; i < n_old || j < n_new;) {
        Line line;

        if (i < n_old && line_at(old, i)->kind != ' ') {
            line = *line_at(old, i++);
            line.kind = '-';
        } else if (j < n_new && line_at(new, j)->kind != ' ') {
            line = *line_at(new, j++);
            line.kind = '+';
        } else if (!n_new) {
            line = *line_at(old, i++);
        } else if (!n_old) {
            line = *line_at(new, j++);
        } else if (i == n_old || j == n_new || line_at(old, i)->length != line_at(new, j)->length ||
                   memcmp(line_at(old, i)->text, line_at(new, j)->text, (size_t)line_at(new, j)->length) != 0) {
            return false;
        } else {
            line = *line_at(old, i++);
            j++;
        }
        g_array_append_val(hunk->lines, line);
    }
    return !count_kind(old, '!') == !count_kind(new, '!');
}

static bool has_length(const Range *range, int length)
{
    return length == range->count || (length == 0 && range->count == 1);
}

static bool parse_context_hunk(Parser *parser, Hunk *hunk, GError **error)
{
    g_autoptr(GArray) old = g_array_new(FALSE, FALSE, sizeof(Line)), new = g_array_new(FALSE, FALSE, sizeof(Line));
    Range from, to;

    if (!sees_range(parser, "^\\*\\*\\* (\\d{1,9})(?:,(\\d{1,9}))? \\*\\*\\*\\*", &from))
        return patch_error(error, parser->text, parser->next + 1, "a hunk's header is missing or malformed");
    for (parser->next++; !sees_new_range(parser, &to); take_context_line(parser, hunk, old, " -!")) {
        if (sees_header(parser))
            return ends_early(parser, hunk, error);
    }
    parser->next++;

    int kept = count_kind(old, ' ');
    bool written =
        !old->len || count_kind(old, '!') || (kept ? kept != to.count : to.count > 1 || sees_mark(parser, "+"));

    for (; written && (int)new->len < to.count; take_context_line(parser, hunk, new, " +!")) {
        if (sees_header(parser))
            return ends_early(parser, hunk, error);
    }
    if (!merge_sides(hunk, old, new) || !has_length(&from, hunk_count_except(hunk, '+')) ||
        !has_length(&to, hunk_count_except(hunk, '-')))
        return miscounted(parser, hunk, error);
    hunk->start = from.first - (hunk_count_except(hunk, '+') > 0);
    return finish_hunk(parser, hunk, "+-!", error);
}

bool parse_context_hunks(Parser *parser, Section *section, GError **error)
{
    while (sees_next_hunk(parser, "***************")) {
        if (!parse_context_hunk(parser, add_hunk(parser, section), error))
            return false;
    }
    return true;
}
