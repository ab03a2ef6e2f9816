/*
 * A patch, parsed. libgit2's own reader takes no hunk at an offset and no plain `diff -u`, says nothing of where a
 * patch fails, and accepts some that do not fit. Everything here lives in the caller's arena.
 */
#pragma once

#include "harness/base/arena.h"
#include "harness/base/error.h"

#define MAX_PATCH_LINES 1000000
#define MAX_SECTIONS 20000
#define MAX_PATH_LENGTH 1024

/* The text of one patch, after it was taken out of any mail or archive. */
typedef struct {
    const char *name; /* for messages */
    int lines_before; /* in the file of that name */
    const char *data;
    size_t size;
    bool is_body; /* of a mail, decoded, so that it starts with the commit message */
} PatchText;

typedef struct {
    const char *text; /* not terminated */
    int length;       /* without the newline */
    bool newline;
    char kind; /* in a hunk: ' ', '-' or '+' */
} Line;

typedef struct {
    int line;      /* in the patch */
    int start;     /* the index in the old file of its first line */
    GArray *lines; /* Line */
    bool damaged;  /* context lines have lost their marks */
    int dashes;    /* so many of its '-' lines are context lines that start with a dash */
} Hunk;

/* The change to one file. */
typedef struct {
    const PatchText *text;
    int line;
    bool starts_commit;
    const char *names[4];            /* as written, or NULL: see below */
    const char *old_path, *new_path; /* from the top of the tree; NULL where only locating can tell */
    bool creates, deletes, renames, copies;
    bool may_create;             /* it adds to nothing, which is either an empty file or none */
    unsigned new_mode;           /* 0 if it stays */
    const char *old_id, *new_id; /* the starts of the blob ids, or NULL */
    GPtrArray *hunks;            /* Hunk */
    GPtrArray *binary;           /* char: a binary change's lines, from "literal" or "delta" on; or NULL */
} Section;

enum { NAME_NEW, NAME_OLD, NAME_INDEX, NAME_RCS };

typedef struct {
    GPtrArray *sections;     /* none for a cover letter */
    const char *base_commit; /* as `git format-patch --base` names it, or NULL */
    GPtrArray *warnings;     /* char */
    GPtrArray *parts;        /* SeriesPart: one for each commit with a subject such as "[PATCH 2/3]" and a diff */
} Patch;

Patch *patch_parse(Arena *arena, const PatchText *text, GError **error);

/* Sets ERROR_INPUT, with the patch's name and a line of it. */
bool patch_error(GError **error, const PatchText *text, int line, const char *format, ...) G_GNUC_PRINTF(4, 5);

/* Line, pointing into the text. For the caller to free. */
GArray *lines_split(const char *text, size_t size);

static inline Line *line_at(const GArray *lines, int i)
{
    return (Line *)(void *)lines->data + i;
}

/* The number of a hunk's lines that are not of this kind: '+' gives the old side's length. */
int hunk_count_except(const Hunk *hunk, char kind);
