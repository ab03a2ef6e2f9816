/* SQL as psql reads it: where its statements end, and where it has variables. Results live in the arena. */
#pragma once

#include "harness/base/error.h"
#include "harness/model/matrix.h"

typedef struct {
    const char *text;      /* with the variables' values, and without its semicolon */
    int line;              /* on which it starts, from 1 */
    const char *keyword;   /* its first word, in capitals */
    const InputFile *rows; /* of a COPY FROM STDIN, as actions_statements() gives it; or NULL */
} SqlStatement;

/*
 * The SqlStatements of a text. A variable is written :name, or :'name' for a string, or :"name" for an identifier.
 * Errors start with `origin`.
 */
GPtrArray *sql_split(Arena *arena, const char *origin, const char *sql, const GPtrArray *variables, GError **error);

/* The semicolon, the backslash or the NUL that ends the statement at the start of the text, which is not empty. */
const char *sql_statement_end(const char *sql);

/* The text with the values of a script's own variables (Pair), which as in psql may be any SQL. */
const char *sql_substitute(Arena *arena, const char *sql, const GPtrArray *variables);

/* Whether the text has this variable, outside its strings and comments. With `bare`, only as :name. */
bool sql_uses(const char *sql, const char *name, bool bare);

/* Refuses a value that would be more than one number or word where it stands without quotes. */
bool sql_check_bare(const char *origin, const Pair *variable, GError **error);

/* A string constant that means the same whatever standard_conforming_strings is. */
const char *sql_literal(Arena *arena, const char *text);

/*
 * The end of the token at the start of the text: a word, a string, a quoted name, a comment, a variable, "::", or one
 * character. One that is never closed goes to the end.
 */
const char *sql_token_end(const char *text);

/* Whether the token at the start of the text is a space or a comment. */
bool sql_is_blank(const char *token);

/* Whether it is a comment that a planner's extension reads, and so belongs to the statement that follows. */
bool sql_is_hint(const char *token);

/* A hint to append to a server's error, if that quotes characters which cannot be seen; otherwise "". */
const char *sql_error_hint(const char *message);
