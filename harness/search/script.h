/* A script for psql, such as a regression test, as a list of the steps that need nothing but a session. */
#pragma once

#include "harness/base/arena.h"

typedef struct {
    const char *text;    /* without its semicolon */
    const char *keyword; /* its first word, in capitals */
    int line;
    const char *input; /* the rows of a COPY FROM STDIN, or NULL */
    const char *shown; /* if those are from a file: the command with which people load them */
    bool generates;    /* it ends with \gexec */
    bool reconnects;   /* a new session starts before it */
    bool failed;       /* when the script was run */
} Step;

typedef struct TestScript {
    const char *path;
    GPtrArray *steps;                 /* Step */
    const struct TestScript *prelude; /* whose objects it may use; may be NULL */
    const char *extension;            /* that it tests; may be NULL */
} TestScript;

/* Gives the text of a file in the source, or NULL. */
typedef struct {
    const char *(*read)(void *context, const char *path);
    void *context;
} DataReader;

/*
 * Backslash commands are passed over, and so is what reaches beyond one database: files, programs, other servers and
 * the server's own configuration. With a reader, a COPY from one of the tests' data files gets that file's first rows,
 * and a variable in quotes is an empty string.
 */
TestScript *script_read(Arena *arena, const char *path, const char *text, const DataReader *reader);

/* From each step's text to what follows it (GString) in the output of a psql that echoes its input. */
GHashTable *script_outputs(Arena *arena, const TestScript *script, const char *output);

/* What must follow a statement before any more SQL: a newline, if its last line may be a comment. */
const char *script_gap(const char *statement);

/* With its end and its rows, and a newline. */
const char *step_for_psql(Arena *arena, const Step *step);

/* The statement in a form that leaves the data as it was. */
const char *script_repeatable(Arena *arena, const char *statement);

/* Whether it means something by itself. BEGIN, SET and FETCH do not. */
bool step_stands_alone(const Step *step);
