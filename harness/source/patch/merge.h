/* Three-way merges, for a patch that says what it was made from. */
#pragma once

#include "harness/source/git/internal.h"

/*
 * `ours` with the change from `ancestor` to `theirs`, for the caller to free. NULL if they conflict, or with `wary` if
 * the result depends on which of two equal passages is taken to be the old one.
 */
GBytes *merge_texts(GBytes *ancestor, GBytes *ours, GBytes *theirs, bool wary);

/* The same for trees, following renames. */
const char *merge_trees(Source *source, const char *ancestor, const char *ours, const char *theirs);
