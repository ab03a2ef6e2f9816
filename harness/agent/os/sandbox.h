/*
 * Arguments of bubblewrap. A program in a sandbox has the system's programs and libraries, an empty /tmp, and the
 * folders that are added here. It has no network, and sees no other process.
 */
#pragma once

#include "harness/agent/os/process.h"

Words sandbox_new(void);

/* Each does nothing if the folder does not exist when the program starts. The second may be written to, at `place`. */
void sandbox_show(Words *sandbox, const char *folder);
void sandbox_lend(Words *sandbox, const char *folder, const char *place);

/* Whether this host lets a user make one. */
bool sandbox_works(const char *log, Fault *fault);

/*
 * Call on a folder that a sandbox could write to, before reading it from outside. Removes all that is neither a file, a
 * folder, nor a link to something within `folder` or `twin`. The twin may be NULL.
 */
bool sandbox_tidy(const char *folder, const char *twin, Fault *fault);
