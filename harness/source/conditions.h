/*
 * Whether a line of C is compiled, read from the #if lines around it and from what a build has. The answer is "maybe"
 * wherever the text leaves doubt, as in a header that is included with different macros.
 */
#pragma once

#include "harness/source/source.h"

#define ASSERT_MACRO "USE_ASSERT_CHECKING"

/* In this order, "and" is the minimum and "or" the maximum. */
typedef enum { TRUTH_NO, TRUTH_MAYBE, TRUTH_YES } Truth;

/* The lines from an #if, #elif or #else to the next such line. An Assert() counts as one too. */
typedef struct Branch {
    const struct Branch *outer;
    const struct Branch *earlier; /* of the same #if */
    const char *condition;        /* as an #if would say it */
    const char *text;             /* as it is written */
} Branch;

typedef struct {
    const char *text;     /* without comments */
    const Branch *branch; /* that it is in, opens or closes; NULL outside any */
    bool is_conditional;  /* it opens or closes the branch */
} CLine;

typedef struct {
    const char *path;
    CLine *lines; /* lines[0] is line 1 */
    int n_lines;
} CFile;

/* Where each macro is defined, and where each file is included. It lives in the arena. */
typedef struct CIndex CIndex;

CIndex *c_index_new(Arena *arena);

/* Whether the index has a use for this file: C, or a makefile, which may define macros. */
bool c_index_reads(const char *path);

/* Adds a file. Two versions of one file may be added. Only with `keep_lines` does the result have lines. */
const CFile *c_index_add(CIndex *index, const char *path, const GString *content, bool keep_lines);

/* Answers for one build. It lives in the arena, and only reads the index. */
typedef struct CBuild CBuild;

/* The texts are those of a BuildResult. */
CBuild *c_build_made(Arena *arena, const CIndex *index, const char *macros, const char *objects);

/* Any build that lacks this macro and the files that match this pattern. Either may be NULL. */
CBuild *c_build_without(Arena *arena, const CIndex *index, const char *macro, const char *files);

Truth c_build_defines(CBuild *build, const char *macro);
Truth c_build_has_file(CBuild *build, const char *path);

/* Whether the branch is taken, if the one around it is. */
Truth c_build_takes(CBuild *build, const CFile *file, const Branch *branch);

/* Whether the file is compiled, and this branch of it. The branch may be NULL. */
Truth c_build_compiles(CBuild *build, const CFile *file, const Branch *branch);
