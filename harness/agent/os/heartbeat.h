/*
 * Tells for how long the host was frozen, as when a container is paused or a virtual machine is moved. A small process
 * wakes at short intervals, and adds up by how much it woke too late. Its waits for a CPU do not count.
 */
#pragma once

#include "harness/agent/os/platform.h"

#include <sys/types.h>

typedef struct {
    pid_t pid;    /* -1 if it could not start */
    int end, sum; /* pipes: it ends when the first is closed, and then writes to the second */
} Heartbeat;

Heartbeat heartbeat_start(void);

/* Returns the seconds for which the host was frozen; 0 on a host that cannot tell. */
double heartbeat_stop(Heartbeat heartbeat);
