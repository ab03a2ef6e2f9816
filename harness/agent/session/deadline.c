#include "harness/agent/session/deadline.h"

#include "harness/agent/os/reap.h"

#define LEAST_TIMEOUT 3
#define SILENT_TIMEOUTS 10

/* An idle server, or a script that polls, takes less of a CPU than this. */
#define LEAST_WORK 0.02

static long long size_of(const char *path)
{
    struct stat status;

    return path && stat(path, &status) == 0 ? (long long)status.st_size : 0;
}

Deadline deadline_start(const Job *job, const char *log)
{
    long long asked = job->options.step_timeout ? job->options.step_timeout : 60;
    double timeout = (double)(asked < LEAST_TIMEOUT ? LEAST_TIMEOUT : asked), now = clock_now();

    return (Deadline){.timeout = timeout,
                      .limit = job->options.step_limit ? (double)job->options.step_limit : PROCESS_FOREVER,
                      .pause = timeout < 20 ? timeout / 4 : 5,
                      .log = log,
                      .log_size = size_of(log),
                      .start = now,
                      .checked = now,
                      .worked = now,
                      .printed = now};
}

bool deadline_has_passed(Deadline *deadline)
{
    double now = clock_now();

    if (now - deadline->checked < deadline->pause)
        return false;
    Activity activity = reap_descendant_activity();
    long long size = size_of(deadline->log);

    if (size != deadline->log_size)
        deadline->worked = deadline->printed = now;
    if (activity.busy || activity.cpu_seconds - deadline->cpu > LEAST_WORK * deadline->pause)
        deadline->worked = now;
    deadline->log_size = size;
    deadline->cpu = activity.cpu_seconds;
    deadline->checked = now;
    if (now - deadline->worked >= deadline->timeout)
        deadline->how = path_format("did nothing for %.0f s", deadline->timeout);
    else if (deadline->log && now - deadline->printed >= SILENT_TIMEOUTS * deadline->timeout)
        deadline->how = path_format("printed nothing for %.0f s", SILENT_TIMEOUTS * deadline->timeout);
    else if (now - deadline->start >= deadline->limit)
        deadline->how = path_format("took longer than %.0f s", deadline->limit);
    return deadline->how.text[0];
}

int deadline_wait(Job *job, pid_t pid, const char *log, Hang *hang)
{
    Deadline deadline = deadline_start(job, log);
    int status;

    while ((status = process_wait(pid, deadline.pause)) == PROCESS_RUNNING) {
        if (deadline_has_passed(&deadline)) {
            *hang = (Hang){.hung = job_keep(job, deadline.how.text),
                           .overtime = deadline.checked - deadline.start >= deadline.limit};
            process_finish(pid, 0);
            break;
        }
    }
    return status;
}
