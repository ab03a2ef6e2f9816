/*
 * An errand is work that a copy of the agent does inside a sandbox, among files that untrusted code may have shaped.
 * That code can also take the copy over. So all that comes back is one stream, of which nothing is trusted: notes, the
 * files of door.h, and at the end a message that starts with the field "done".
 */
#pragma once

#include "harness/agent/os/door.h"
#include "harness/agent/session/job.h"

typedef enum {
    ERRAND_DONE,
    ERRAND_FAILED,     /* through what was in the sandbox. The fault says how. */
    ERRAND_HOST_FAULT, /* the files could not be written */
} ErrandEnd;

/* Runs "pgjoust-agent NAME ARGUMENT". Its files go through the door, and `last` gets its last message. */
ErrandEnd errand_run(Job *job, const Confinement *sandbox, const char *name, const char *argument, Door *door,
                     Message *last, Fault *fault);

/* Inside: sends the last message, with the fault if `ok` is false. Returns the errand's exit code. */
int errand_end(bool ok, const Message *result, const Fault *fault);

/* A door to a new folder, with the job's limits. */
Door errand_door(const Job *job, const char *folder);

/* Gets the files of a folder that the job's programs have written into `to`, which must not exist. */
ErrandEnd errand_fetch(Job *job, const char *from, const char *to, Fault *fault);

/* Inside: the errand "send", which errand_fetch() runs. */
int errand_send_main(char **argv);
