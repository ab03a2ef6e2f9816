/* C as PostgreSQL writes it, read as text. */
#pragma once

#include "harness/base/arena.h"

/* Whether a file is C or C++, or a grammar or a scanner that has C in it. */
bool c_text_is_c(const char *path);

/* A copy with spaces in place of comments, so that offsets and lines stay the same. Other files than C stay whole. */
char *c_text_without_comments(Arena *arena, const GString *file, const char *path);

/* Appends a line that has no comments, with only the white space that the compiler may care about. */
void c_text_append_tokens(GString *tokens, const char *line);

typedef struct {
    const char *name;
    int first, last; /* the lines of its name and of its closing brace, from 1 */
} CFunction;

/* The CFunctions among lines that have no comments. pgindent puts a function's name and braces in the first column. */
GPtrArray *c_text_functions(Arena *arena, char *const *lines);
