/*
 * A build tree that is kept from one build to the next. An incremental build must equal a clean one.
 *
 * Which sources have changed is decided by their content. make and Ninja then go by times, so a tree is used again only
 * if no file has been touched since its last build ended, and the clock is past all of them. Any other tree is emptied,
 * and ccache, which also goes by content, makes the new build quick.
 *
 *     src              the source, and with make the products
 *     build            Meson's products
 *     sources          lists the source files, by content
 *     after-configure  lists the other files that configure left in src
 *     shared           see partial_make.h
 *     installed        names the install that the products last gave
 *     started          is older than all that the present build wrote, and newer than all else
 *     pgjoust-files    lists all of the above; it is absent while a build runs, and after one was killed
 */
#pragma once

#include "harness/agent/build/changes.h"
#include "harness/agent/build/source_files.h"

/* Set `folder` and `meson`, and leave the rest zero. */
typedef struct {
    Path folder;
    bool meson;
    Path src;
    Changes changes;         /* what the last tree_update() found */
    struct timespec started; /* the time of that file */
    double clock_offset;     /* between the calendar and the monotonic clock, at that moment */
} Tree;

/* Gives the tree this source. If changes.rebuild is then REBUILD_EVERYTHING, it has nothing else. */
bool tree_update(Tree *tree, const SourceFiles *source, Fault *fault);

/* Call when configure has succeeded. */
bool tree_note_configured(const Tree *tree, const SourceFiles *source, Fault *fault);

/* As the two functions of stale.h. */
bool tree_remove_stale_products(const Tree *tree, const SourceFiles *source, Fault *fault);
bool tree_remove_stale_programs(const Tree *tree, const SourceFiles *source, bool *removed, Fault *fault);

/* Whether the clock was set back since tree_update(). Then make may have taken a new file for an old one. */
bool tree_clock_went_back(const Tree *tree);

/* Whether every source file is still there. */
bool tree_has_sources(const Tree *tree, const SourceFiles *source);

/* Allows the next build to use the tree. Call only if no product is half written. */
bool tree_keep(const Tree *tree, const SourceFiles *source, Fault *fault);

typedef struct {
    int compiled;     /* object files */
    bool only_server; /* nothing was made but object files and the postgres program */
} TreeProducts;

/* What has been made since tree_update(), in these folders of the source or with NULL anywhere. */
bool tree_products(const Tree *tree, const Words *folders, TreeProducts *products, Fault *fault);
