#include "harness/source/patch/parser.h"

#include <string.h>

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

bool parser_sees_section(const Parser *parser)
{
    return parser_sees(parser, 0, "diff --git ") || parser_sees_unified(parser) || parser_sees_context(parser);
}
