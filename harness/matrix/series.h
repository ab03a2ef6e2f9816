/* Which of the files that came together, in a folder, a tarball or a mail, make up a series, and in what order. */
#pragma once

#include "harness/base/error.h"
#include "harness/model/matrix.h"

/* For one patch, and for all that is unpacked from it. */
#define MAX_PATCH_SIZE (32 << 20)
#define MAX_SERIES_FILES 2000

/* Whether a file is, by its name, a patch or a mail, compressed or not. */
bool series_is_patch(const char *name);

/*
 * Of these names (char), the newest version's patches, in the order of their numbers. If there is something to say
 * about the choice, `note` is set to it. Messages start with `where`.
 */
GPtrArray *series_choose(Arena *arena, const char *where, const GPtrArray *names, const char **note, GError **error);

/* One of these names that is of an older version than another, or NULL. */
const char *series_find_older(Arena *arena, const GPtrArray *names);

/* The names (char) in quilt's file "series", which starts messages as `where`. */
GPtrArray *series_read_quilt(Arena *arena, const char *where, GBytes *content, GError **error);
