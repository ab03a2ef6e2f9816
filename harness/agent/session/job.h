/*
 * A job runs in a worker process, below a supervisor:
 *
 *     agent --lifeline--> supervisor --> worker --> make, postgres, pgbench ...
 *
 * When the worker ends, or the lifeline closes because the agent wants that or was killed, the supervisor ends every
 * descendant. It shares the host's lock, so the lock is free only when the host is quiet.
 */
#pragma once

#include "harness/agent/os/beneath.h"
#include "harness/agent/os/sandbox.h"
#include "harness/protocol/jobs.h"

typedef struct {
    const char *work; /* the agent's folder: absolute, and with no links in it */
    JobOptions options;
    const void *request; /* the records that its JobSpec names */
    void *result;
    Pool *pool;   /* owns what those point to */
    Path scratch; /* the job's own folder in /tmp, short enough for a socket's path */
    int report_fd;

    /* Set for a job that is sandboxed. */
    SandboxLimits limits;
    long long spare_memory, spare_disk; /* that the host had when the job began */
} Job;

/*
 * A false return means that the host is at fault, and the result is dropped. What a variant does wrong, such as
 * failing to compile or crashing, is a result.
 */
bool job_build(Job *job, Fault *fault);
bool job_data(Job *job, Fault *fault);
bool job_block(Job *job, Fault *fault);
bool job_clean(Job *job, Fault *fault);

/* Gives a job its options, its request and an empty result. */
bool job_open(Job *job, JobKind kind, const Message *request, Fault *fault);

/* A copy of a text that lives as long as the job, and the same for a file's last `limit` bytes. */
char *job_keep(const Job *job, const char *text);
char *job_keep_file(const Job *job, const char *path, size_t limit);

/* Sets the limits of a job that is sandboxed. The worker calls it. */
bool job_prepare_sandboxes(Job *job, Fault *fault);

/*
 * For a variant's programs: a sandbox with nothing added, if the job is sandboxed. It has room for the processes of so
 * many connections. Free it with sandbox_clear().
 */
Confinement job_confinement(const Job *job, long long connections);

/* A path in the one folder whose parts are lent to sandboxes. That is emptied when the host's lock is taken. */
Path job_writable(const Job *job, const char *name);

/*
 * Call when a variant has failed. If the host is short of memory or disk space, this ends the job's sandboxes and
 * removes their files. False if it still is, so that the host is to blame.
 */
bool job_reclaim(const Job *job, Fault *fault);

/* Tells the user what the job is doing now. */
void job_note(const Job *job, const char *note);

/* Sets a note that the client answers with "job.signal", and tells whether it has. */
void job_ask_for_signal(const Job *job, const char *note);
bool job_has_signal(const Job *job, const char *note);

/* Whether a field of the request may name a cache entry. */
bool job_check_id(const char *id, const char *field, Fault *fault);

/*
 * Makes a link to `path` at `alias`, in the job's scratch folder. That path has no character to which make, ccache, the
 * dynamic linker or a list in an environment variable gives a meaning, whatever the work folder is called.
 */
bool job_alias(const Job *job, const char *path, const char *name, Path *alias, Fault *fault);

/* Whether the work folder's disk is full, or was so for the step that wrote `log`. A sandbox's log may lie. */
bool job_disk_is_full(const Job *job, const char *log);

/* Call after a step, with its log. False if a full disk or a purged work folder may explain what it did. */
bool job_check_host(const Job *job, const char *log, Fault *fault);

/* The agent's end of a job. Start from {0}. */
typedef struct {
    pid_t supervisor; /* 0 when no job runs */
    int lifeline_fd, report_fd;
    Buffer unread;
    Path note;
    Message result;
} JobHandle;

bool job_launch(JobHandle *handle, JobKind kind, const char *work, const Message *request, Fault *fault);

/* Call when report_fd is readable. Returns true when the job has ended, and `result` is final. */
bool job_collect(JobHandle *handle);

/* Lets the job go on, if it waits with this note. */
bool job_signal(const char *work, const char *note, Fault *fault);

/* Asks the job to end; job_collect() sees it through. */
void job_interrupt(JobHandle *handle);
