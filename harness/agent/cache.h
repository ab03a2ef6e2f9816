/*
 * The agent's folder. Each entry is a file or folder directly below one of these, and its time says when it was last
 * used:
 *
 *     blobs     uploads                        trees     a warm build tree for each set of build options
 *     bases     unpacked source                installs  what a build installed
 *     data      a data set and its live copy   jobs      results that have not been fetched
 *     logs      of builds
 *
 * An entry is made under tmp, and renamed when it is whole.
 */
#pragma once

#include "harness/agent/files.h"

/* Makes the folders above. */
bool cache_open(const char *work, Fault *fault);

/* The entry's path. If it exists, it counts as used now. */
Path cache_use(const char *work, const char *kind, const char *key);

/* Protects whatever is used from now on from cache_trim(). Call on taking the host's lock. */
bool cache_begin_session(const char *work, Fault *fault);

typedef struct {
    long long before, after; /* bytes */
} CacheSize;

/* Removes the least recently used entries until the rest fit the limit, or are all in use. */
bool cache_trim(const char *work, long long limit_mb, CacheSize *size, Fault *fault);

/* Adds a piece to an upload. The blob exists once all of it has come, and its SHA-256 equals its id. */
bool cache_put_blob(const char *work, const Message *request, Fault *fault);

/* Unpacks a blob into an empty folder, and removes it. Refuses anything but plain files below that folder. */
bool cache_unpack(const char *work, const char *blob, const char *folder, Fault *fault);
