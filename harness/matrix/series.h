/* Which of the files that came together, in a folder, a tarball or a mail, make up a series, and in what order. */
#pragma once

#include "harness/base/error.h"
#include "harness/model/matrix.h"

/* For one patch, and for all that is unpacked from it. */
#define MAX_PATCH_SIZE (32 << 20)
#define MAX_SERIES_FILES 2000

/* Whether a file is, by its name, a patch or a mail, compressed or not. */
bool series_is_patch(const char *name);

/* Whether its name asks cfbot to skip it. */
bool series_is_opted_out(const char *name);

/* Whether it is what PostgreSQL's tests leave behind, such as regression.diffs. */
bool series_is_test_output(const char *name);

/* The 3 of "Subject: [PATCH 3/7]" at the top of a patch, and in `total` the 7. Both are 0 if it has none. */
int series_read_subject(const char *data, gsize size, int *total);

/*
 * Of these names (char), the newest version's patches, in the order of their numbers. If there is something to say
 * about the choice, `note` is set to it. Messages start with `where`.
 */
GPtrArray *series_choose(Arena *arena, const char *where, const GPtrArray *names, const char **note, GError **error);

/*
 * Only the subject of the last of the chosen patches can show that more should follow. That adds to the note. It is
 * an error if an older version among the names has the next number, since the author may have sent only what changed.
 */
bool series_check_end(Arena *arena, const char *where, const GPtrArray *names, GBytes *last, const char **note,
                      GError **error);

/* One of these names that is of an older version than another, or NULL. */
const char *series_find_older(Arena *arena, const GPtrArray *names);

/* The names (char) in quilt's file "series", which starts messages as `where`. */
GPtrArray *series_read_quilt(Arena *arena, const char *where, GBytes *content, GError **error);
