/* Watches a measurement: counters before and after it, and samples during it. A probe that fails is left out. */
#pragma once

#include "harness/agent/data/server.h"

/* What has been used so far. Times are in microseconds. */
typedef struct {
    long long wall, server_cpu, server_read, children_cpu;
    long long host_busy, host_steal, host_total, host_switches;
} Usage;

typedef struct {
    bool enabled;
    pid_t sampler, sampler_backend;
    long long sampler_cpu, sampler_backend_cpu; /* at the start */
    Usage start;
} Probes;

/* Does nothing unless the request has "snapshot_sql" and "sample_sql". */
void probes_start(Probes *probes, const Server *server);

/* Call as soon as the driver has ended, and before any other child is waited for. */
void probes_stop(Probes *probes, const Server *server);

/* CPU time of the children that have been waited for. */
long long probe_children_cpu(void);
