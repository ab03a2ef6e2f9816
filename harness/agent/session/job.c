#include "harness/agent/session/job.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>
#ifdef PLATFORM_LINUX
#include <sys/prctl.h>
#endif

#include "harness/agent/os/reap.h"
#include "harness/agent/session/cache.h"

#define SCRATCH_PREFIX "/tmp/pgjoust."

bool job_open(Job *job, JobKind kind, const Message *request, Fault *fault)
{
    void *decoded = pool_new(job->pool, job_specs[kind].request->size);

    job->request = decoded;
    job->result = pool_new(job->pool, job_specs[kind].result->size);
    return record_decode(&JobOptions_spec, request, &job->options, job->pool, fault) &&
           record_decode(job_specs[kind].request, request, decoded, job->pool, fault);
}

char *job_keep(const Job *job, const char *text)
{
    return pool_text(job->pool, text);
}

char *job_keep_file(const Job *job, const char *path, size_t limit)
{
    Buffer text = {0};

    file_read(path, limit, &text);
    for (size_t i = 0; i < text.size; i++) {
        if (!text.data[i])
            text.data[i] = '?';
    }
    char *kept = job_keep(job, buffer_text(&text));

    buffer_clear(&text);
    return kept;
}

void job_note(const Job *job, const char *note)
{
    Message message = {0};

    message_add(&message, "note", note);
    file_write_message(job->report_fd, &message);
    message_clear(&message);
}

static Path signal_path(const char *work)
{
    return path_format("%s/tmp/signal", work);
}

void job_ask_for_signal(const Job *job, const char *note)
{
    unlink(signal_path(job->work).text);
    job_note(job, note);
}

bool job_has_signal(const Job *job, const char *note)
{
    return strcmp(file_first_line(signal_path(job->work).text).text, note) == 0;
}

bool job_signal(const char *work, const char *note, Fault *fault)
{
    return file_write(signal_path(work).text, note, strlen(note), fault);
}

bool job_check_id(const char *id, const char *field, Fault *fault)
{
    return protocol_is_id(id) || fault_set_code(fault, FAULT_HOPELESS, "the request has no valid \"%s\"", field);
}

bool job_alias(const Job *job, const char *path, const char *name, Path *alias, Fault *fault)
{
    *alias = path_format("%s/%s", job->scratch.text, name);
    return folder_remove(alias->text, fault) && folder_alias(path, alias->text, fault);
}

bool job_disk_is_full(const Job *job, const char *log)
{
    Buffer text = {0};

    if (!job->options.sandboxed)
        file_read(log, 65536, &text);
    /* PostgreSQL's shared memory fails with ENOSPC too, and that is the settings' doing. */
    bool full = cache_disk_is_full(job->work) || strstr(buffer_text(&text), strerror(EDQUOT)) ||
                (strstr(buffer_text(&text), strerror(ENOSPC)) && !strstr(buffer_text(&text), "shared memory") &&
                 !strstr(buffer_text(&text), "semaphores"));

    buffer_clear(&text);
    return full;
}

bool job_check_host(const Job *job, const char *log, Fault *fault)
{
    return cache_check_folder(job->work, fault) &&
           (!job_disk_is_full(job, log) || fault_set_code(fault, FAULT_DISK_FULL, "the disk of %s is full", job->work));
}

/* The job's servers end first, since a removed file that is still open keeps its space. */
static void mend_host(const Job *job, const Fault *fault)
{
    if (cache_disk_is_full(job->work) || fault->code == FAULT_DISK_FULL || fault->code == FAULT_TRIAL_FILLS_DISK) {
        reap_descendants();
        cache_make_room(job->work);
    }
    cache_keep_claim(job->work);
}

/*
 * Slurm's time limit and a shutdown signal every process, one by one. The pause lets the signal reach this one before
 * it blames a variant for what the signal did to make, the server or pgbench.
 */
static void hold_back_blame(const Message *result)
{
    for (const Field *field = NULL; (field = message_find(result, "status", field));) {
        const char *status = field->value.data;

        if (!strcmp(status, "failed") || !strcmp(status, "crashed") || !strcmp(status, "aborted") ||
            !strcmp(status, "not-started")) {
            clock_sleep(0.5);
            return;
        }
    }
}

static _Noreturn void work(Job *job, JobKind kind, const Message *request)
{
    static bool (*const functions[])(Job *, Fault *) = {
        [JOB_BUILD] = job_build, [JOB_DATA] = job_data, [JOB_BLOCK] = job_block, [JOB_CLEAN] = job_clean};
    Message result = {0};
    Fault fault;

#ifdef PLATFORM_LINUX
    prctl(PR_SET_PDEATHSIG, SIGKILL); /* if the supervisor is killed, the agent sees the job end, and cleans up */
#endif
    signal(SIGTERM, SIG_DFL);
    setenv("TMPDIR", job->scratch.text, 1);
    if (reap_leftovers(job->work, &fault) && job_open(job, kind, request, &fault) &&
        job_prepare_sandboxes(job, &fault) && functions[kind](job, &fault)) {
        record_encode(job_specs[kind].result, job->result, &result);
    } else {
        message_add_fault(&result, &fault);
        mend_host(job, &fault);
    }
    message_add_int(&result, "ended_at", (long long)time(NULL));
    hold_back_blame(&result);
    file_write_message(job->report_fd, &result);
    _exit(0);
}

/* The worker holds the only other end of `done`, so that closes when it ends. */
static void run_worker(Job *job, JobKind kind, const Message *request, int lifeline_fd)
{
    int done[2];
    pid_t worker = process_pipe(done) ? fork() : -1;

    if (worker < 0)
        return;
    if (worker == 0)
        work(job, kind, request);
    close(done[1]);

    struct pollfd fds[] = {{lifeline_fd, POLLIN, 0}, {done[0], POLLIN, 0}};

    while (poll(fds, 2, -1) < 0 && errno == EINTR)
        continue;
    /* Stopped first: it must not see its server die, and report a crash. */
    if (!fds[1].revents)
        kill(worker, SIGKILL);
    else
        process_wait(worker, 1);
}

/* A link in the work folder names it, so that the next job can remove what a killed supervisor left. */
static void remove_scratch(const Job *job)
{
    Path link = path_format("%s/scratch", job->work), old = {""};
    Fault fault;

    if (readlink(link.text, old.text, sizeof old.text - 1) > 0 && strstr(old.text, SCRATCH_PREFIX) == old.text)
        folder_remove(old.text, &fault);
    unlink(link.text);
}

static _Noreturn void supervise(Job *job, JobKind kind, const Message *request, int lifeline_fd)
{
    int null = open("/dev/null", O_RDWR | O_CLOEXEC);
    Message failure = {0};
    Fault fault;

    setsid();
    signal(SIGHUP, SIG_IGN);
    signal(SIGINT, SIG_IGN);
    signal(SIGTERM, SIG_IGN);
#ifdef PLATFORM_LINUX
    prctl(PR_SET_NAME, "pg-supervisor"); /* so that `pkill -9 pgjoust` leaves it to clean up */
#endif
    if (null >= 0) {
        dup2(null, STDIN_FILENO);
        dup2(null, STDOUT_FILENO);
    }
    reap_adopt_orphans();

    remove_scratch(job);
    job->scratch = path_format(SCRATCH_PREFIX "XXXXXX");
    if (!mkdtemp(job->scratch.text) || symlink(job->scratch.text, JOIN(job->work, "scratch")) != 0) {
        fault_errno(&fault, "could not create a folder in /tmp, or a link to it in %s", job->work);
        rmdir(job->scratch.text);
        message_add_fault(&failure, &fault);
        file_write_message(job->report_fd, &failure);
        _exit(1);
    }
    run_worker(job, kind, request, lifeline_fd);
    reap_descendants();
    remove_scratch(job);
    _exit(0);
}

bool job_launch(JobHandle *handle, JobKind kind, const char *work_folder, const Message *request, Fault *fault)
{
    int lifeline[2] = {-1, -1}, report[2] = {-1, -1};
    pid_t pid = process_pipe(lifeline) && process_pipe(report) ? fork() : -1;

    if (pid == 0) {
        Pool pool = {0};

        close(lifeline[1]);
        close(report[0]);
        supervise(&(Job){.work = work_folder, .pool = &pool, .report_fd = report[1]}, kind, request, lifeline[0]);
    }
    if (pid < 0) {
        fault_errno(fault, "could not start a job");
        close(lifeline[1]);
        close(report[0]);
    } else {
        *handle = (JobHandle){.supervisor = pid, .lifeline_fd = lifeline[1], .report_fd = report[0]};
    }
    close(lifeline[0]);
    close(report[1]);
    return pid > 0;
}

void job_interrupt(JobHandle *handle)
{
    if (handle->lifeline_fd >= 0)
        close(handle->lifeline_fd);
    handle->lifeline_fd = -1;
}

static void read_reports(JobHandle *handle)
{
    Message message = {0};
    Fault fault;

    while (message_decode(&handle->unread, &message, &fault) == FRAME_OK) {
        if (message_find(&message, "note", NULL))
            handle->note = path_format("%s", message_get(&message, "note", ""));
        else
            message_add_all(&handle->result, &message);
        message_clear(&message);
    }
}

bool job_collect(JobHandle *handle)
{
    char chunk[65536];
    ssize_t size = read(handle->report_fd, chunk, sizeof chunk);

    if (size > 0) {
        buffer_append(&handle->unread, chunk, (size_t)size);
        read_reports(handle);
    }
    if (size > 0 || (size < 0 && errno == EINTR))
        return false;

    job_interrupt(handle);
    close(handle->report_fd);
    buffer_clear(&handle->unread);
    process_wait(handle->supervisor, 5);
    reap_descendants(); /* there are some only if the supervisor was killed */
    handle->supervisor = 0;
    if (!handle->result.count)
        message_add(&handle->result, "fault", "the job's process was killed");
    return true;
}
