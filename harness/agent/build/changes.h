/* How a tree's source differs from the wanted one, by content, and how much of the tree that makes out of date. */
#pragma once

#include "harness/agent/os/file_list.h"
#include "harness/agent/os/process.h"

/* From the least work to the most. */
typedef enum {
    REBUILD_C_FILES,   /* only the contents of .c files differ */
    REBUILD_HEADERS,   /* those of ordinary headers do too */
    REBUILD_FOLDERS,   /* files were added or deleted, or a folder's own build file changed */
    REBUILD_EVERYTHING /* the configuration or a generator's input changed: start from an empty folder */
} Rebuild;

/* Start from {0}. */
typedef struct {
    Rebuild rebuild;
    Words copied, deleted; /* every file that differs */
    Words c_files;         /* the .c files whose contents differ */
    FileList names;        /* the last part of the name of each file that a compiler may have read */
    Words folders;         /* whose own products are out of date */
    Words subtrees;        /* folders in which all products are out of date, at any depth */
} Changes;

void changes_find(const FileList *old, const FileList *wanted, bool meson, Changes *changes);
void changes_clear(Changes *changes);
