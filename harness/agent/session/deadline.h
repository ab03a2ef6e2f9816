/*
 * Waits for one step of a build or of making data. No fixed time suits both a laptop and a scale of 7000, so a step
 * has hung when it shows no progress. The job's options give the times:
 *
 *     step_timeout  none of the job's processes has worked for so many seconds, or
 *                   a step that prints as it works has printed nothing for ten times as long
 *     step_limit    the most seconds that a step may take, whatever it does
 */
#pragma once

#include "harness/agent/session/job.h"

/* Times are in seconds. */
typedef struct {
    double timeout, limit;
    double pause; /* between two checks */
    const char *log;
    long long log_size;
    double cpu, start, checked, worked, printed;
    Path how; /* once it has passed, such as "did nothing for 60 s" */
} Deadline;

/* For a caller that waits by itself, and asks at least once in each pause. */
Deadline deadline_start(const Job *job, const char *log);
bool deadline_has_passed(Deadline *deadline);

/*
 * As process_finish(). If the step has hung, `hang` says how. `log` is the file that the
 * step prints to as it works, or NULL if it may work in silence.
 */
int deadline_wait(Job *job, pid_t pid, const char *log, Hang *hang);
