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

/* Refuses names (char) that have different dates in them, as spin-20240115.patch and spin-20240301.patch do. */
bool series_check_dates(Arena *arena, const char *where, const GPtrArray *names, GError **error);

/* What a patch's file name and its subject say of its place in a series. A number that they do not give is 0. */
typedef struct {
    const char *name;
    int file_number;
    bool counted;      /* its file's number is one of git's, which leave no gaps */
    int number, total; /* from "[PATCH 3/7]" */
} SeriesPart;

SeriesPart *series_part(Arena *arena, const char *name, GBytes *content);

/*
 * Refuses patches (SeriesPart) whose numbers show that one is missing. `beside` has the names (char) of the files
 * that came with them. A patch that is among those as nocfbot-0003.patch or 0003.txt is left out on purpose.
 */
bool series_check_whole(Arena *arena, const char *where, const GPtrArray *parts, const GPtrArray *beside,
                        GError **error);

/* Adds to the note if a patch is missing, even on purpose. */
void series_note_gap(Arena *arena, const char *where, const GPtrArray *parts, const char **note);

/*
 * Whether a user who has named these files (char) of one folder has picked them on purpose: another patch of
 * their version is among the folder's names, `beside`. Otherwise they may be all that `*.patch` found.
 */
bool series_is_picked(Arena *arena, const GPtrArray *names, const GPtrArray *beside);

/* One of these names that is of an older version than another, or NULL. */
const char *series_find_older(Arena *arena, const GPtrArray *names);

/* The names (char) in quilt's file "series", which starts messages as `where`. */
GPtrArray *series_read_quilt(Arena *arena, const char *where, GBytes *content, GError **error);

/* As strcmp(), but runs of digits compare as numbers. */
int series_compare_naturally(const char *a, const char *b);
