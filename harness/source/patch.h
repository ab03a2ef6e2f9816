/*
 * A patch file, parsed. libgit2's own reader takes no hunk at an offset and no plain `diff -u`, says nothing of where a
 * patch fails, and accepts some that do not fit, so only binary changes are left to it.
 */
#pragma once

#include "harness/base/error.h"
#include "harness/model/matrix.h"

typedef struct {
    int line;              /* in the patch */
    int old_start;         /* from 1; for an empty old side, the line before */
    int leading, trailing; /* context lines */
    GPtrArray *old, *new;  /* char: lines, each with its newline if it has one */
} Hunk;

typedef struct {
    int line;
    bool starts_commit;
    const char *old_path, *new_path; /* as written, with any prefix */
    bool creates, deletes, renames, copies;
    unsigned new_mode;  /* 0 if it stays */
    const char *old_id; /* the start of the blob id that it was made against, or NULL */
    const char *binary; /* the whole section, for a binary change */
    GPtrArray *hunks;   /* Hunk */
} FilePatch;

/* The FilePatch of each section, in order; none for a cover letter. Lives in the arena. */
GPtrArray *patch_parse(Arena *arena, const InputFile *file, GError **error);

/* Splits text into lines that keep their newlines. */
GPtrArray *patch_split_lines(Arena *arena, const char *text, size_t size);

/* Sets ERROR_INPUT, with the patch's name and a line of it. */
bool patch_error(GError **error, const InputFile *file, int line, const char *format, ...) G_GNUC_PRINTF(4, 5);
