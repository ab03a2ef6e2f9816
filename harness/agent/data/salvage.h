/*
 * A copy of the data that a sandbox has had is never used again. Most of its files have not been touched, though, and
 * to write those anew for each trial would take longer than the trial. So they are moved into the next copy.
 *
 * A file is untouched if its time of last change is older than the restore. Writing, linking, renaming and changing a
 * mode or an attribute all set that time, and no program can set it back. Only a write through a mapping may leave it
 * alone, so the restore still compares every byte.
 */
#pragma once

#include "harness/agent/os/files.h"

/* Replaces `copy` by a new folder that has the master's folders, and those of its files that could be saved. */
bool salvage_copy(const char *master, const char *copy, Fault *fault);

/* Call when the copy is restored, before any sandbox gets it. */
bool salvage_mark_restored(const char *copy, Fault *fault);
