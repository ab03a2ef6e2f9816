/* The part of job.h that is about sandboxes. */
#include "harness/agent/session/job.h"

#include "harness/agent/os/facts.h"
#include "harness/agent/os/reap.h"
#include "harness/agent/os/restrictions.h"
#include "harness/agent/os/sandbox_init.h"
#include "harness/agent/os/spare.h"

/* A server's own processes, and on each thread a compiler with its helpers. */
#define LEAST_PROCESSES 1024
#define PROCESSES_PER_THREAD 16

static long long given_or(long long given, long long usual)
{
    return given > 0 ? given : usual;
}

bool job_prepare_sandboxes(Job *job, Fault *fault)
{
    const JobOptions *options = &job->options;

    if (!job->options.sandboxed)
        return true;
    job->spare_memory = spare_memory();
    job->spare_disk = spare_disk(job->work);
    long long cgroup = (long long)restrictions_memory_bytes("");
    long long memory = cgroup > 0 && cgroup < job->spare_memory ? cgroup : job->spare_memory;
    long long processes = LEAST_PROCESSES + PROCESSES_PER_THREAD * (long long)facts_threads();

    job->limits = (SandboxLimits){.memory = given_or(options->memory_limit, memory / 4 * 3),
                                  .disk = given_or(options->disk_limit, job->spare_disk / 2),
                                  .processes = given_or(options->process_limit, processes)};
    return sandbox_prepare(job->work, fault);
}

Confinement job_confinement(const Job *job, long long connections)
{
    SandboxLimits limits = job->limits;

    if (!job->options.process_limit)
        limits.processes += connections;
    return job->options.sandboxed ? sandbox_new(job->work, limits) : *AS_AGENT;
}

Path job_writable(const Job *job, const char *name)
{
    return path_format("%s/tmp/writable/%s", job->work, name);
}

/* A sandbox is ended at half of this, so a host that has ended one is found to be short. */
static bool is_short(long long spare, long long at_first)
{
    return spare >= 0 && spare < at_first / (SANDBOX_RESERVE_PARTS / 2);
}

static bool check_spare(const Job *job, Fault *fault)
{
    if (is_short(spare_disk(job->work), job->spare_disk))
        return fault_set_code(fault, FAULT_DISK_FULL, "the disk of %s is full", job->work);
    return !is_short(spare_memory(), job->spare_memory) || fault_set(fault, "the host has run out of memory");
}

bool job_reclaim(const Job *job, Fault *fault)
{
    if (!job->options.sandboxed || check_spare(job, fault))
        return true;
    reap_descendants();
    return folder_clear(job_writable(job, "").text, fault) && check_spare(job, fault);
}
