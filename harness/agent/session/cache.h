/*
 * The agent's folder. Each entry is a file or folder directly below one of these, and its time says when it was last
 * used:
 *
 *     blobs     uploads                        trees     a warm build tree for each set of build options
 *     bases     unpacked source                installs  what a build installed
 *     data      a data set and its live copy   jobs      results that have not been fetched
 *     logs      of builds                      ccache    the compiler's cache
 *
 * The key of whatever a sandboxed job makes includes its realm. So it serves no job of another realm, and none
 * without a sandbox.
 *
 * An entry is made under tmp, and renamed when it is whole. Bases, trees, installs and data keep a list of their files
 * (file_list.h). One that differs from its list, or has none, is made again.
 */
#pragma once
/* Circle of includes: every job checks the cache, and the job "clean" of job.h is defined in cache.c. */

#include "harness/agent/os/beneath.h"

/* Marks a folder as the agent's. Refuses one that holds someone else's files, since the cache removes what it finds. */
bool cache_claim(const char *work, Fault *fault);

/* Puts that mark back, if a purge has removed it and left the folder. Call only while the host's lock is held. */
void cache_keep_claim(const char *work);

/* False if the folder has been removed or purged since cache_begin_session(). */
bool cache_check_folder(const char *work, Fault *fault);

bool cache_disk_is_full(const char *work);

/* Removes what any job can make again at once, and trims the rest to half its size. */
void cache_make_room(const char *work);

/* Makes the folders above. */
bool cache_open(const char *work, Fault *fault);

/* The entry's path. If it exists, it counts as used now. */
Path cache_use(const char *work, const char *kind, const char *key);

/*
 * Protects whatever is used from now on from cache_trim(), and empties a cache that an earlier release has used. Call
 * on taking the host's lock.
 */
bool cache_begin_session(const char *work, Fault *fault);

/* Only the mark that cache_check_folder() looks for, for a work folder that is made inside a sandbox. */
bool cache_mark_session(const char *work, Fault *fault);

typedef struct {
    long long before, after; /* bytes */
} CacheSize;

/* Removes the least recently used entries until the rest fit the limit, or are all in use. */
bool cache_trim(const char *work, long long limit_mb, CacheSize *size, Fault *fault);

/* Adds a piece to an upload. The blob exists once all of it has come, and its SHA-256 equals its id. */
bool cache_put_blob(const char *work, const Message *request, Fault *fault);

/* Fails if a blob is missing, or is damaged, which removes it. */
bool cache_check_blob(const char *work, const char *blob, Fault *fault);

/* Unpacks a blob into an empty folder, and removes it. Refuses anything but plain files below that folder. */
bool cache_unpack(const char *work, const char *blob, const char *folder, Fault *fault);
