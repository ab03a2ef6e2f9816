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

int deadline_wait(Job *job, pid_t pid, const char *log)
{
    long long asked = message_get_int(job->request, "step_timeout", 60), size = size_of(log);
    double timeout = (double)(asked < LEAST_TIMEOUT ? LEAST_TIMEOUT : asked), pause = timeout < 20 ? timeout / 4 : 5;
    double limit = (double)message_get_int(job->request, "step_limit", 6LL * 3600), cpu = 0;
    double start = clock_now(), worked = start, printed = start;
    Path how = {""};
    int status = PROCESS_RUNNING;

    while (!how.text[0] && (status = process_wait(pid, pause)) == PROCESS_RUNNING) {
        Activity activity = reap_descendant_activity();
        double now = clock_now();

        if (size_of(log) != size)
            worked = printed = now;
        if (activity.busy || activity.cpu_seconds - cpu > LEAST_WORK * pause)
            worked = now;
        size = size_of(log);
        cpu = activity.cpu_seconds;
        if (now - worked >= timeout)
            how = path_format("did nothing for %.0f s", timeout);
        else if (log && now - printed >= SILENT_TIMEOUTS * timeout)
            how = path_format("printed nothing for %.0f s", SILENT_TIMEOUTS * timeout);
        else if (now - start >= limit)
            how = path_format("took longer than %.0f s", limit);
    }
    if (how.text[0]) {
        message_add(&job->result, "hung", how.text);
        process_finish(pid, 0);
    }
    return status;
}
