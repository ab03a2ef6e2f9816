/* The code that a change touches, as lines and functions of the tree before it or of the tree after it. */
#pragma once

#include "harness/source/c_text.h"
#include "harness/source/source.h"

/* A C file of the product. Edits to its comments and its layout are left out. */
typedef struct {
    const char *path;
    char **lines; /* without their comments; lines[0] is line 1 */
    int n_lines;
    GArray *spans;        /* LineSpan */
    GPtrArray *functions; /* CFunction: those that the spans touch */
} ChangedFile;

/* This is read from the text. Only a build can tell whether a change is code. */
typedef struct {
    GPtrArray *files; /* ChangedFile */
    bool beyond;      /* it also edits what no function's counts stand for, such as a macro, a makefile or data */
} ChangedCode;

/* A file with all its functions, and no spans yet. */
ChangedFile *changed_file_read(Arena *arena, Source *source, const char *tree, const char *path);

/* With `before`, the lines are those of `from`. It lives in the arena. */
ChangedCode *changed_code(Arena *arena, Source *source, const char *from, const char *to, bool before, GError **error);

/*
 * The lines (int) whose runs stand for the change. `code` says, by line, which can run. Where a span has no such line,
 * as when lines are only added or only removed, the nearest one in its block stands for it. If there is none
 * either, `all_counted` is set to false.
 */
GArray *changed_lines(const ChangedFile *file, const bool *code, bool *all_counted);

/* The changed function that has this line, or NULL. */
const CFunction *changed_function_at(const ChangedFile *file, int line);
