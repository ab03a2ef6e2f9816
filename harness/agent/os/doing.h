/* What a process is doing at this moment, as far as it matters to whether time passes for it. Needs Linux. */
#pragma once

#include "harness/agent/os/platform.h"

#include <sys/types.h>

typedef enum {
    DOING_NOTHING, /* it waits for another process, however long that takes; or it has ended */
    DOING_COMPUTE, /* it runs, or waits for a CPU */
    DOING_DISK,
    DOING_SLEEP,   /* it waits for a timer, as in pg_usleep() or pg_sleep() */
    DOING_LWLOCK,  /* it waits on a semaphore. No process holds such a lock while it waits for its client. */
    DOING_UNKNOWN, /* it waits, and the host does not show for what */
    N_DOINGS
} Doing;

/* The process must not be stopped. */
Doing process_doing(pid_t pid);
