/* Puts one text of SQL together from pieces of the user's files, and finds the files that those name. */
#pragma once

#include "harness/matrix/bind.h"

/* Of files that include each other. */
#define MOST_INCLUDES_DEEP 16

/* A workload whose SQL is being read. */
typedef struct {
    Binder *binder;
    Workload *workload;
    Node *node;
    GPtrArray *variables; /* char: the names of those that the matrix gives */
    GPtrArray *included;  /* char: the paths of the files that its SQL has named */
} SqlReading;

/*
 * The file that `script` names by a relative path: in the workload's folder or else beside the script, or with `beside`
 * the other way round. If there is none, `found` is NULL.
 */
bool reading_find(SqlReading *reading, const InputFile *script, int line, const char *name, bool beside,
                  const InputFile **found, GError **error);

/* One that has no text yet. It goes by the name of `like` where no line is known. */
InputFile *joined_new(Arena *arena, const InputFile *like);

/* Appends the text, on lines of its own, and returns its part. */
InputPart *joined_add(Arena *arena, InputFile *joined, const char *text, const InputFile *from, int line);

/* Appends all of another. */
void joined_add_all(Arena *arena, InputFile *joined, const InputFile *other);

/* The name under which psql finds this file on the host. */
const char *joined_add_data(Arena *arena, InputFile *joined, const InputFile *data);

/* Gives it its content and its hash. Returns NULL if it has no parts. */
InputFile *joined_finish(Arena *arena, InputFile *joined);

/* A file that has only this text. */
InputFile *input_of_text(Arena *arena, const char *origin, const char *text);

/* The workload's set-ups as one script, with the files that they include. Sets `setup`. */
bool join_setups(SqlReading *reading, GError **error);
