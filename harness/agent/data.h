/*
 * A data set is made once, as `master`, and no server ever runs on that. Trials run on `live`, a copy.
 *
 * Every file of the master is dated 2000-01-01 and copies keep the date, so a file of `live` with any other date has
 * been written to. Restoring copies only those, which after a read-only trial is next to nothing.
 */
#pragma once

#include "harness/agent/files.h"

/* Makes `live` equal to `master`, and waits until the disk has everything. */
bool data_restore(const char *data_set, Fault *fault);

/* Reads a cluster into the operating system's cache, or drops it from there. */
bool data_set_cached(const char *cluster, bool cached, Fault *fault);
