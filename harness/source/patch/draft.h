/* A tree while patches change it. Changed files stay in memory, and only the last state is written as git objects. */
#pragma once

#include "harness/source/git/internal.h"
#include "harness/source/patch/patch.h"

typedef struct Draft Draft;

Draft *draft_new(Source *source, const char *tree, GError **error);
void draft_free(Draft *draft);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Draft, draft_free)

typedef struct {
    GBytes *content; /* NULL if there is no such file */
    unsigned mode;
} DraftFile;

void draft_file_clear(DraftFile *file);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(DraftFile, draft_file_clear)

bool draft_has_file(const Draft *draft, const char *path);

/* In the tree that the draft started from. */
bool draft_has_folder(const Draft *draft, const char *path);

/* Finds up to two paths of the original tree that end in a slash and this suffix. Returns how many. */
int draft_find_suffix(Draft *draft, const char *path, const char *found[2]);

/* For the caller to clear. */
DraftFile draft_read(const Draft *draft, const char *path);

/* A NULL content removes the file. An error names the section: a limit is passed, or the path cannot hold a file. */
bool draft_write(Draft *draft, const Section *section, const char *path, const DraftFile *file, GError **error);

/* The id of the tree with all changes. */
const char *draft_finish(Draft *draft, GError **error);
