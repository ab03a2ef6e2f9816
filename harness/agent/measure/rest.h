/*
 * Brings a side to rest at the end of its turn. Sessions finish what their stopped clients have sent them, since one
 * that was stopped could hold a spinlock. All other processes are stopped, but for the postmasters, which only wait.
 *
 * No signal stops a timer or the disk. So the side is at rest only when no session sleeps, waits for the disk, or waits
 * for a lock that a running process holds. The time until then is the side's own.
 */
#pragma once

#include "harness/agent/measure/side.h"

/* Moments are as clock_now() gives them, and lengths are in seconds. */
typedef struct {
    double quiet_at;   /* the sessions had nothing left to do */
    double stopped_at; /* the other processes had all been sent their signal */

    /* While sessions only sleep, those that have finished would have gone on. So they share that time out. */
    double asleep;  /* the share of the sessions that slept, or waited for a sleeper */
    double excused; /* the share of the others, which is not counted as the side's time */

    double computed;  /* of a long wait, the part for which a session had a CPU */
    double late_disk; /* until the stopped processes had their I/O done; this is nobody's time */
    bool met_disk;    /* a session waited for the disk */
    bool blind;       /* the host does not show what a process waits for */
    bool hung;        /* a session has computed, or waited for the disk, for longer than the side's limit */
} Rest;

/* Adds the processes that it stops to the side's `held`. */
Rest rest_reach(Side *side, const Pids *sessions);

/* For a side that has the host to itself: waits until no session computes or waits for the disk, and stops nothing. */
Rest rest_await(const Pids *sessions, double limit);

/* Lets the processes that were stopped go on. */
void rest_end(Side *side);

/* Adds the descendants of the side's postmasters, and its program with its own. Parents come before their children. */
void rest_list_processes(const Side *side, Pids *pids);

/* Whether a server's process works at a pace of its own, as the WAL writer does, and not when a session asks it to. */
bool rest_is_background(pid_t pid);
