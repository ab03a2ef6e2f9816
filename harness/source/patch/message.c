/*
 * git ends a message with a line "---". But that is also how a hunk removes an empty SQL comment, and a message may
 * have such a line as a rule. So the line counts only outside of hunks and before a diff, and a diffstat after it
 * is the surest sign.
 */
#include "harness/source/patch/message.h"

#include <string.h>

/* Indexes of lines, or -1. */
typedef struct {
    int after_diffstat; /* the diff that follows "---" and a diffstat */
    int after_dashes;   /* the line after a "---" that is in no hunk, and has a diff further down */
    int git_header;     /* the first "diff --git" */
    int first_diff;     /* the first line of any diff or hunk */
    int before_gap;     /* the last diff that an empty line parts from a later "diff --git" */
} Ends;

static bool sees_git_commit(Parser *parser)
{
    return parser_sees(parser, 0, "From ") &&
           parser_match(parser, "^From \\w+ Mon Sep 17 00:00:00 2001", parser_peek(parser, 0), NULL);
}

bool message_starts(Parser *parser)
{
    return sees_git_commit(parser) || parser_sees(parser, 0, "Subject: ");
}

/* The diff that follows the next line, with only empty lines and the rest of a diffstat between them; or -1. */
static int diff_after(const Parser *parser)
{
    Parser ahead = *parser;

    do
        ahead.next++;
    while (!parser_at_end(&ahead) &&
           parser_match(&ahead, "^ ?((create|delete) mode \\d|mode change \\d|(rename|copy|rewrite) .*%\\)$|$)",
                        parser_peek(&ahead, 0), NULL));
    bool found = parser_sees_section(&ahead) || parser_sees(&ahead, 0, "diff -") || parser_sees(&ahead, 0, "Index: ");

    return found ? ahead.next : -1;
}

/* Sets `end` to the line after the hunks that come next. If one is faulty, that is the line after its header. */
static bool measure_hunks(const Parser *parser, int *end)
{
    g_autoptr(Arena) scratch = arena_new();
    Parser trial = *parser;
    Section section = {.hunks = arena_list(scratch)};

    trial.arena = scratch;
    bool whole = parse_unified_hunks(&trial, &section, NULL);

    if (section.hunks->len)
        *end = whole ? trial.next : ((Hunk *)list_last(section.hunks))->line;
    return whole;
}

/*
 * Looks as far as the next commit. git writes one message below each "From" line, so there the last end counts. A mail
 * may have several commits pasted into it, so there the first one does.
 */
static Ends find_ends(Parser ahead, bool from_git)
{
    Ends ends = {.after_diffstat = -1, .after_dashes = -1, .git_header = -1, .first_diff = -1, .before_gap = -1};
    int hunks_end = 0, candidate = -1, last_section = -1;
    bool dashes = false, faulty = false, binary = false;

    for (; !parser_at_end(&ahead) && !message_starts(&ahead); ahead.next++) {
        const char *line = parser_peek(&ahead, 0);
        bool section = parser_sees_section(&ahead), hunk = parser_sees(&ahead, 0, "@@ -");

        if (ends.first_diff < 0 && (section || hunk))
            ends.first_diff = ahead.next;
        if (ends.git_header < 0 && parser_sees(&ahead, 0, "diff --git "))
            ends.git_header = ahead.next;
        /* git writes an empty line before a commit's first diff, and otherwise only to end a binary one. */
        if (last_section >= 0 && ahead.next > hunks_end && !binary && parser_sees(&ahead, 0, "diff --git ") &&
            !*parser_peek(&ahead, -1))
            ends.before_gap = last_section;
        if (section)
            last_section = ahead.next;
        binary = !section && (binary || parser_sees(&ahead, 0, "GIT binary patch"));
        if (hunk && ahead.next >= hunks_end && ends.after_diffstat < 0)
            faulty |= !measure_hunks(&ahead, &hunks_end);
        if (strcmp(line, "---") == 0) {
            dashes = true;
            /* Nothing shows where a faulty hunk ends. */
            if (ahead.next >= hunks_end && (!faulty || diff_after(&ahead) >= 0))
                candidate = ahead.next + 1;
        }
        if (section && (from_git || ends.after_dashes < 0))
            ends.after_dashes = candidate;
        if (dashes && (from_git || ends.after_diffstat < 0) && strstr(line, " changed") &&
            parser_match(&ahead, "^ ?\\d+ files? changed", line, NULL)) {
            int diff = diff_after(&ahead);

            ends.after_diffstat = MAX(ends.after_diffstat, diff);
        }
    }
    return ends;
}

/* A second subject before any diff is a quoted one, unless the first was a cover letter's. */
static void take_subject(Parser *parser)
{
    const char *line = parser_peek(parser, 0);
    int total, number = series_read_subject(line, strlen(line), &total);

    parser->next++;
    if (!number || parser->part)
        return;
    parser->part = ARENA_NEW(parser->arena, SeriesPart, 1);
    *parser->part = (SeriesPart){
        .name = arena_printf(parser->arena, "the one in line %d", parser->text->lines_before + parser->next),
        .number = number,
        .total = total};
}

bool message_skip(Parser *parser, GError **error)
{
    bool from_git = sees_git_commit(parser);

    parser->next += from_git;
    /* git's subject belongs to the same header. */
    while (from_git && *parser_peek(parser, 0) && !message_starts(parser) && !parser_sees_section(parser))
        parser->next++;
    if (parser_sees(parser, 0, "Subject: "))
        take_subject(parser);

    Ends ends = find_ends(*parser, from_git);
    int end = ends.after_diffstat >= 0 ? ends.after_diffstat : ends.after_dashes;

    /* With --no-stat, git writes no "---". */
    if (end < 0 && from_git)
        end = ends.git_header;
    if (end < 0)
        return true;
    if (from_git && ends.after_diffstat < 0 && ends.before_gap >= end)
        return patch_error(error, parser->text, ends.before_gap + 1,
                           "it is unclear whether the commit message only quotes this diff\n"
                           "detail: It stands apart from the next diff, and no diffstat shows where the message ends.\n"
                           "hint: Make the patch without --no-stat, or put a line \"---\" after the message.");
    if (ends.first_diff >= 0 && ends.first_diff < end)
        g_ptr_array_add(parser->patch->warnings,
                        arena_printf(parser->arena, "%s:%d: left out the diff that the commit message quotes",
                                     parser->text->name, parser->text->lines_before + ends.first_diff + 1));
    parser->next = end;
    return true;
}
