/*
 * Waits for one step of a build or of making data. No fixed time suits both a laptop and a scale of 7000, so a step
 * has hung when it shows no progress. The request gives the times:
 *
 *     step_timeout  none of the job's processes has worked for so many seconds, or
 *                   a step that prints as it works has printed nothing for ten times as long
 *     step_limit    the most seconds that a step may take, whatever it does
 */
#pragma once

#include "harness/agent/session/job.h"

/*
 * As process_finish(). If the step has hung, the job's result gets "hung", which says how. `log` is the file that the
 * step prints to as it works, or NULL if it may work in silence.
 */
int deadline_wait(Job *job, pid_t pid, const char *log);
