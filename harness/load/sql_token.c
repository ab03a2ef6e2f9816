#include "harness/load/sql_token.h"

#include <string.h>

bool token_equal(Token a, Token b)
{
    return a.end - a.start == b.end - b.start && g_ascii_strncasecmp(a.start, b.start, (gsize)(a.end - a.start)) == 0;
}

bool token_is_any(Token token, const char *const *words)
{
    if (token.is_name && g_ascii_isalpha(*token.start))
        return false;
    for (; *words; words++) {
        if (token_equal(token, (Token){.start = *words, .end = *words + strlen(*words)}))
            return true;
    }
    return false;
}

Token token_after(Token token)
{
    const char *start = token.end;

    while (sql_is_blank(start))
        start = sql_token_end(start);
    return (Token){.start = start, .end = *start ? sql_token_end(start) : start, .is_name = TOKEN_IS(token, "AS", ".")};
}

Token token_first(const char *text)
{
    return token_after((Token){.start = text, .end = text});
}

Token token_group_end(Token token)
{
    for (int depth = *token.start == '('; depth > 0 && *token.start;) {
        token = token_after(token);
        depth += (*token.start == '(') - (*token.start == ')');
    }
    return token;
}

Token token_beside(Token token)
{
    return token_after(token_group_end(token));
}

Token token_find(Token token, const char *const *words)
{
    while (*token.start && *token.start != ')' && !token_is_any(token, words))
        token = token_beside(token);
    return token;
}
