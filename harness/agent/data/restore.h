/*
 * A data set is made once, as `master`, and no server ever runs on that. Trials run on copies: `live`, and
 * for the other servers of a block `live-1`, `live-2` and so on.
 *
 * Every file of both is dated 2000-01-01, so a file of `live` with any other date has been written to. Only those are
 * read, and only their pages that differ are written. So the copy keeps its place on the disk and in the operating
 * system's cache, which a fresh copy or a reflink would lose.
 */
#pragma once

#include "harness/agent/os/files.h"

/* Dates and lists the files of a new data set, which has no live copy yet, and waits until the disk has them. */
bool restore_seal(const char *data_set, Fault *fault);

bool restore_master_is_whole(const char *data_set);

typedef struct {
    Path master, live;
    Path in_use; /* exists from the restore until the server has stopped */
    bool lent;   /* to sandboxes; see salvage.h */
} DataCopy;

/* Copies that are lent lie in the folder `lent`, apart from the cache. That is NULL for a job without sandboxes. */
DataCopy restore_copy(const char *data_set, const char *lent, int number);

/* Makes a copy equal to `master`. */
bool restore_begin(const DataCopy *copy, Fault *fault);

/* Waits until the disk has everything, so that no write is left for the measurement. */
void restore_flush(const char *folder);

/* Call when the server has stopped. Without it no date is trusted, since a power cut can lose one. */
bool restore_end(const DataCopy *copy, Fault *fault);
