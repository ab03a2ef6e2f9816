/* What the host and its processes have used so far. Times are in microseconds. Most of it needs Linux. */
#pragma once

#include "harness/agent/os/process.h"

typedef struct {
    long long busy, steal, total, switches;
} HostUsage;

typedef struct {
    long long cpu;    /* -1 if it cannot be told */
    long long system; /* the part of that in the kernel, as the clock's ticks have found it */
    long long read_bytes;
} ServerUsage;

HostUsage usage_of_host(void);

/* Adds what was used between two readings. */
void usage_add(HostUsage *sum, HostUsage from, HostUsage to);

/* Of the postmaster and all its children, those that have ended too. */
ServerUsage usage_of_server(pid_t postmaster);

/* CPU time of a process's first thread, which is exact, and of all its threads, which is in clock ticks. */
long long usage_of_process(long long pid);
long long usage_of_threads(long long pid);

/* CPU time of this process's children that have been waited for. */
long long usage_of_children(void);

/*
 * The most memory of its own that a process has had since usage_reset_peak(), in kilobytes. 0 if it cannot be told. The
 * figure falls again as the process touches more shared memory, so read it often, and keep the largest.
 */
long long usage_private_peak_kb(pid_t pid);
void usage_reset_peak(pid_t pid);
