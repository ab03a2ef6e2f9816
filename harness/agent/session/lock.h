/*
 * The host's lock: while one session has it, no other builds or measures on the machine, whoever runs it.
 * It is a lock on a file. On Linux it is also a socket's name, which no cleaner of /tmp can remove.
 * The kernel releases it when the agent and its job's supervisor have both ended, however they end.
 */
#pragma once

#include "harness/agent/os/files.h"

typedef struct {
    int host_fd, work_fd, name_fd, agent_fd; /* -1 while it is not held */
} Lock;

/*
 * Tries once. When another session has the lock, this succeeds without it, and `holder` says who that is.
 * `token` names the caller: an agent that has the lock under the same token has lost its link, and is told to end.
 */
bool lock_try(Lock *lock, const char *file, const char *work, const char *owner, const char *token, Path *holder,
              Fault *fault);

/* False if a file of a lock that is held has been removed, so that the lock must be taken anew. */
bool lock_check(const Lock *lock, Fault *fault);
