/*
 * A loop's drivers: processes that stay connected, and that are stopped outside the side's turns. So are
 * the server's other processes, such as the WAL writer. Its backends then have nothing to do, and need no signal.
 */
#pragma once

#include "harness/agent/data/server.h"
#include "harness/agent/os/pids.h"

/* Start from {0}. */
typedef struct {
    const Server *server;
    const SideRequest *request;
    Pids pids;     /* one process group, which the first leads; 0 for one that has ended */
    Pids backends; /* of the drivers' connections */
    Pids others;   /* the postmaster's other children */
    pid_t group;
    int status; /* 0, or how a driver ended too soon, as process_wait() gives it; PROCESS_RUNNING if the load hangs */
} Drivers;

/* Starts the request's drivers, waits until each is connected, and leaves all stopped. False: see `status`. */
bool drivers_start(Drivers *drivers, const Server *server, const SideRequest *request);

/* Finds the server's processes anew. Call while they are not stopped. */
void drivers_find_processes(Drivers *drivers);

/* Adds those of the server's other processes that still run. */
void drivers_list_others(const Drivers *drivers, Pids *pids);

void drivers_resume(const Drivers *drivers);

/*
 * Stops the drivers, and waits until the backends have done what they were sent. Returns the clock_now() at which they
 * had; so that work counts as part of the turn. Sets `status` if a driver has ended or a backend never does.
 */
double drivers_pause(Drivers *drivers);

/* Sleeps while the load runs, but no longer than its first driver lives. */
void drivers_sleep(const Drivers *drivers, double seconds);

/* The drivers' CPU time so far, in microseconds. */
long long drivers_cpu(const Drivers *drivers);

/* Has the drivers end cleanly, or kills them if `status` is set. Returns the first bad status, or 0. */
int drivers_stop(Drivers *drivers);

/* Frees the load. If it hangs, its backends are stopped first, so that they take no CPU from other sides. */
void drivers_clear(Drivers *drivers);
