/* What the reader of a patch's headers shares with the reader of its hunks. */
#pragma once

#include "harness/matrix/series.h"
#include "harness/source/patch/patch.h"

typedef struct {
    Arena *arena;
    const PatchText *text;
    const char *data;    /* the text, decoded */
    char *copy;          /* of that, with a terminator in place of each LF or CRLF */
    GArray *lines;       /* Line, of `data` */
    int next;            /* the index of the next line, and so the number of the last one */
    bool crlf;           /* this section's header ends in CRLF, so one CR on each line is not the file's */
    GHashTable *regexes; /* by pattern */
    SeriesPart *part;    /* what the current commit's subject says, until its first diff is read; or NULL */
    Patch *patch;
} Parser;

bool parser_at_end(const Parser *parser);

/* Without its line end. Empty past the last line. */
const char *parser_peek(const Parser *parser, int ahead);
bool parser_sees(const Parser *parser, int ahead, const char *prefix);

/* `pattern` is a string constant. `match` may be NULL. */
bool parser_match(Parser *parser, const char *pattern, const char *text, GMatchInfo **match);

/* Whether the two lines that name the old and the new file come next. */
bool parser_sees_unified(const Parser *parser);
bool parser_sees_context(const Parser *parser);

/* Whether those, or git's header, come next. */
bool parser_sees_section(const Parser *parser);

/* Each reads the hunks that follow those two lines. */
bool parse_unified_hunks(Parser *parser, Section *section, GError **error);
bool parse_context_hunks(Parser *parser, Section *section, GError **error);
