/*
 * A warm build tree, and the rule for when it may be used again.
 *
 * An incremental build must equal a clean one. make follows changes to the contents of C files and headers, but not to
 * flags, file lists, generators or what was deleted. So only the former are built in place, and anything else starts
 * from an empty folder, which ccache makes quick where it is installed.
 *
 *     src         the source, and with make the products
 *     build       Meson's products
 *     stage       hard links to exactly the source that src was last given
 *     overlay     the files in which that differs from a base, and
 *     base        that base's id, unless files were deleted too
 *     shared      see shortcut.h
 *     configured  exists while src matches stage, and configure has succeeded
 *     making      exists while a build runs, and dates its start
 */
#pragma once

#include "harness/agent/job.h"

typedef struct {
    bool clean;    /* the tree is new, and needs configuring */
    bool only_c;   /* nothing changed but the contents of .c files */
    Words c_files; /* those that changed; the caller clears it */
} TreeUpdate;

/* Gives the tree the source of a build request: its base, less the "delete" files, plus its overlay. */
bool tree_update(const Job *job, const char *tree, TreeUpdate *update, Fault *fault);

typedef struct {
    int compiled;     /* object files */
    bool only_server; /* nothing was made but object files and the postgres program */
} TreeProducts;

/* What has been made since the `making` mark, in these folders of the source or with NULL anywhere. */
bool tree_products(const char *tree, const Words *folders, TreeProducts *products, Fault *fault);
