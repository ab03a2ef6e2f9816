/* From a build tree's products to an entry of `installs`. */
#pragma once

#include "harness/agent/build/build.h"

#define MOST_PG_CONFIG ((size_t)64 << 10)

/* Where the products are between the two steps below. */
Path install_staging(const Job *job);

/* Runs the source's own install, or with `only_server` adds the new server to the previous install. */
bool install_gather(Build *build, bool only_server, Fault *fault);

/* Puts the products into the cache, and describes them in the job's result. Files that are as before are shared. */
bool install_finish(Build *build, Fault *fault);

/* Whether the cache has the build, as it was made. If so, that is the job's result. */
bool install_is_cached(Build *build);

/* The result of the build that made an entry of `installs`. */
bool install_read_info(const Job *job, const char *install, BuildResult *info);

/* What the prefix's pg_config prints. It lives as long as the job. */
const char *install_pg_config(const Job *job, const Confinement *confinement, const char *prefix);

/* Adds the files below a folder to a hash, but for bin/postgres and what only the agent uses. */
bool install_hash(const char *root, Sha256 *hash, Fault *fault);

/* Keeps the build's result in an install, with the list of its files. */
bool install_record(const Build *build, const char *root, Fault *fault);
