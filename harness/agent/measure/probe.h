/* Watches a measurement: counters before and after it, and samples during it. A probe that fails is left out. */
#pragma once

#include "harness/agent/data/server.h"
#include "harness/agent/measure/usage.h"

typedef struct {
    bool enabled;
    pid_t sampler, sampler_backend;
    int sampler_fd;                             /* where a sampler that does not repeat by itself gets its queries */
    long long sampler_cpu, sampler_backend_cpu; /* at the start */
    ServerUsage start;
} Probes;

/* What the caller has measured, while the load ran. Times are in microseconds. */
typedef struct {
    long long wall, driver_cpu;
    HostUsage host;
} LoadUsage;

/* Does nothing unless the request has "snapshot_sql" and "sample_sql". */
void probes_start(Probes *probes, const Server *server);

/* Has the sampler run the request's "resample_sql", and does not wait for that. */
void probes_sample(const Probes *probes, const Server *server);

/* Adds all figures to the job's result. */
void probes_stop(Probes *probes, const Server *server, const LoadUsage *load);
