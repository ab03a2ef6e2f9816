/*
 * A data set is made once, as `master`, and no server ever runs on that. Trials run on `live`, a copy.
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

/* Makes `live` equal to `master`, and waits until the disk has everything. */
bool restore_begin(const char *data_set, Fault *fault);

/* Call when the server has stopped. Without it no date is trusted, since a power cut can lose one. */
bool restore_end(const char *data_set, Fault *fault);

/* Reads a cluster into the operating system's cache, or drops it from there. */
bool restore_set_cached(const char *cluster, bool cached, Fault *fault);
