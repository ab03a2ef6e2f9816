/* Walks through SQL a token at a time, past spaces and comments. */
#pragma once

#include "harness/load/sql_text.h"

/* It is empty at the text's end. */
typedef struct {
    const char *start, *end;
    bool is_name; /* it follows AS or a dot, where even a reserved word is a name */
} Token;

Token token_first(const char *text);
Token token_after(Token token);

/* The ")" that closes a "(". Any other token is its own end. */
Token token_group_end(Token token);

/* The next token that is not within this one's parentheses. */
Token token_beside(Token token);

/* The first of these words from `token` on, outside any further parentheses; or else the ")" or the end that follows.
 */
#define TOKEN_FIND(token, ...) token_find(token, (const char *const[]){__VA_ARGS__, NULL})
Token token_find(Token token, const char *const *words);

#define TOKEN_IS(token, ...) token_is_any(token, (const char *const[]){__VA_ARGS__, NULL})
bool token_is_any(Token token, const char *const *words);

/* Whether the two have the same text, in any case. */
bool token_equal(Token a, Token b);
