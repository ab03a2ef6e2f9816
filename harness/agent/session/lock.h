/*
 * The host's lock: while one session has it, no other builds or measures on the machine, whoever runs it.
 * It is a lock on a file. On Linux it is also a socket's name, which no cleaner of /tmp can remove.
 * The kernel releases it when the agent and its job's supervisor have both ended, however they end.
 */
#pragma once

#include "harness/agent/os/files.h"
#include "harness/agent/session/queue.h"

typedef struct {
    int host_fd, work_fd, name_fd, agent_fd; /* -1 while it is not held */
    Ticket ticket;                           /* while this session waits */
} Lock;

#define LOCK_NOT_HELD ((Lock){.host_fd = -1, .work_fd = -1, .name_fd = -1, .agent_fd = -1, .ticket.fd = -1})

/* What a session that has to wait is told. */
typedef struct {
    char holder[256]; /* any user of the host may have written this */
    int place;        /* in the queue, from 1; 0 if the queue's file cannot be used */
} LockWait;

/*
 * Tries once, if no other session has waited longer. Otherwise, or when another has the lock, this succeeds without it
 * and fills in `wait`. The session then keeps its place in the queue for as long as it goes on trying.
 * `token` names the caller: an agent that has the lock under the same token has lost its link, and is told to end.
 */
bool lock_try(Lock *lock, const char *file, const char *work, const char *owner, const char *token, LockWait *wait,
              Fault *fault);

/* False if a file of a lock that is held has been removed, so that the lock must be taken anew. */
bool lock_check(const Lock *lock, Fault *fault);
