/*
 * The order in which waiting agents may try the host's lock: first come, first served.
 * The queue only decides whose turn it is. The lock alone keeps others out, also those that do not queue.
 */
#pragma once

#include "harness/agent/os/platform.h"

/* One agent's place. Start with {.fd = -1}. */
typedef struct {
    int fd;               /* of the queue's file, or -1 */
    long long arrival_ms; /* on the monotonic clock; 0 before it has joined */
} Ticket;

/*
 * Joins the queue, or shows that the waiter is still there, and returns how many are ahead of it. A waiter that has not
 * called this for a few seconds is passed over, and has its place back with the next call.
 */
int queue_stand(Ticket *ticket);
