/*
 * Removes the products of make that a change has put out of date, including those that PostgreSQL's makefiles would
 * keep. Ninja needs none of this, since it knows every command and every input.
 *
 * `src` is a tree's source folder. `sources` and `configured` list the files in it that are no products of make.
 */
#pragma once

#include "harness/agent/build/changes.h"

typedef struct {
    const char *src;
    const FileList *sources, *configured;
} MakeTree;

/* Call before make. */
bool stale_remove_products(const MakeTree *tree, const Changes *changes, Fault *fault);

/*
 * Call after make, and run make again if `removed` is set. The makefiles do not link a client program again when only
 * a static library of it has changed, so this removes the programs and modules that are older than any such library.
 */
bool stale_remove_programs(const MakeTree *tree, bool *removed, Fault *fault);
