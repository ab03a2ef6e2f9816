/*
 * Ending what a job started. Every PostgreSQL backend leads its own session, so no process group holds them all, and
 * one that spins never notices that its postmaster died.
 */
#pragma once

#include <sys/types.h>

#include "harness/protocol/buffer.h"

/* Makes orphaned descendants children of this process, where the system can (Linux). */
void reap_adopt_orphans(void);

typedef struct {
    double cpu_seconds; /* so far, with those of the children that they have waited for */
    bool busy;          /* one of them is running, or waits for a CPU or the disk */
} Activity;

/* What this process's descendants are doing. */
Activity reap_descendant_activity(void);

void reap_visit_children(pid_t parent, void (*visit)(pid_t child, void *context), void *context);

/* Sends SIGQUIT to every descendant, then kills those that stay. */
void reap_descendants(void);

/* Kills the processes that work below this folder: what is left when agent and supervisor were both killed. */
bool reap_leftovers(const char *folder, Fault *fault);
