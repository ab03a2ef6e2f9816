/* Lists of processes, and what a process is doing. */
#pragma once

#include "harness/agent/os/platform.h"

#include <stdbool.h>
#include <sys/types.h>

/* Start from {0}. */
typedef struct {
    pid_t *items;
    size_t count;
} Pids;

void pids_add(Pids *pids, pid_t pid);
bool pids_contain(const Pids *pids, pid_t pid);
void pids_clear(Pids *pids);

/* Adds a process's children. A parent of 0 has none. */
void pids_add_children(Pids *pids, pid_t parent);

/* Adds a process and all its descendants. */
void pids_add_family(Pids *pids, pid_t head);

/* The start of a file in /proc/PID, or empty text. It is called between turns, so it allocates nothing. */
void process_read(pid_t pid, const char *file, char *text, size_t size);

/* The letter of its state, such as R, or 0 if it has ended. `parent` may be NULL. Needs Linux. */
char process_state(pid_t pid, pid_t *parent);

/* The id by which a process knows itself, which in a sandbox is not the host's. */
pid_t process_own_id(pid_t pid);

/*
 * The program in a sandbox that process_start() has started. For any other process, and too soon, that process itself.
 */
pid_t process_inner(pid_t pid);
