/* Cuts a script for psql into its SQL and its backslash commands. Results live in the arena. */
#pragma once

#include "harness/load/sql_text.h"

/* Start from {.at = text, .line = 1}. */
typedef struct {
    const char *at;
    int line;
    const char *rows, *after_rows; /* of a COPY, which are passed over */
    bool rows_are_open;            /* they go on to the script's end */
} PsqlReader;

typedef struct {
    const char *start, *end; /* in the script; SQL is without its semicolon */
    int line;
    const char *command;   /* without its backslash; NULL for SQL */
    const char *arguments; /* of a command, as they are written */
    bool ended;            /* SQL has its semicolon */
    const char *rows;      /* that follow a COPY FROM STDIN, up to their "\."; otherwise NULL */
} PsqlItem;

/* False at the script's end. */
bool psql_next(Arena *arena, PsqlReader *reader, PsqlItem *item);

/* Whether it is one of these commands, which spaces part. */
bool psql_is(const PsqlItem *item, const char *commands);

/*
 * A command's arguments (char), without their quotes, and with the values of these variables (Pair). NULL if one needs
 * a shell or another variable, or has a \x escape.
 */
GPtrArray *psql_arguments(Arena *arena, const PsqlItem *item, const GPtrArray *variables);

/* The parts of a \copy. `file` is NULL for a program or a standard stream. */
typedef struct {
    const char *head; /* from the table through FROM or TO */
    const char *file;
    const char *options;
    bool reads, has_program;
} PsqlCopy;

PsqlCopy psql_copy(Arena *arena, const PsqlItem *item);
