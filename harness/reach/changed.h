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

typedef struct {
    GPtrArray *files;        /* ChangedFile */
    bool any;                /* more than comments, documents, translations and tests has changed */
    const char *fingerprint; /* of the lines that are added and removed, wherever in their files they are */
} ChangedCode;

/* With `before`, the lines are those of `from`. It lives in the arena. */
ChangedCode *changed_code(Arena *arena, Source *source, const char *from, const char *to, bool before, GError **error);

/*
 * The lines (int) whose runs stand for the change. `code` says, by line, which can run. Where a span has no such line,
 * as when lines are only added or only removed, the nearest one in its block stands for it.
 */
GArray *changed_lines(const ChangedFile *file, const bool *code);

/* The changed function that has this line, or NULL. */
const CFunction *changed_function_at(const ChangedFile *file, int line);
