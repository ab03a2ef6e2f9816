/* The kernel's counters of events, such as the processor's cycles. They need Linux, and leave the kernel's work out. */
#pragma once

#include "harness/agent/os/platform.h"

#include <sys/types.h>

/*
 * Starts to count in a process, and in the children that it starts from now on. The name is that of a metric, such as
 * "cycles". Returns a descriptor, or -1 if the host has no such counter or forbids it.
 */
int counter_open(const char *name, pid_t pid);

/* A counter that shares the processor's registers with others runs only for a part of the time. */
typedef struct {
    unsigned long long events, enabled_ns, running_ns;
} CounterReading;

/* Zeros if it cannot be read. */
CounterReading counter_read(int fd);
