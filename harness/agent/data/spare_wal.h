/*
 * Spare WAL segments. A server that has none makes one every 16 MB, and stalls meanwhile; one that has run for a while
 * reuses old ones. A spare must hold only zeros, since the last trial's records would be valid in this one.
 */
#pragma once

#include "harness/agent/os/files.h"

/*
 * Gives a restored cluster segments for so many megabytes beyond its last one. They are links to files in a folder
 * beside the cluster, which so outlast the next restore and keep their place on the disk.
 */
bool spare_wal_add(const char *cluster, long long megabytes, Fault *fault);

/* Removes the segments that are kept beside a cluster for the next time. */
bool spare_wal_forget(const char *cluster, Fault *fault);
