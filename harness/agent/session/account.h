/* Who the agent runs as, and where it works. */
#pragma once

#include "harness/agent/os/files.h"

/*
 * Makes the work folder, enters it, and gives its resolved path. `wanted` may be NULL for the user's cache folder.
 *
 * PostgreSQL refuses to run as root, and a patch is code from a stranger, so root becomes `user` here for good. If that
 * user cannot reach the folder (root's home is private), a folder below /var/cache/pgjoust takes its place.
 */
bool account_enter(const char *wanted, const char *user, Path *work, Fault *fault);
