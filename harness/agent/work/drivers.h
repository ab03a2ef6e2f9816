/* A loop's drivers: processes that stay connected, and that are stopped outside the side's turns. */
#pragma once

#include "harness/agent/data/server.h"
#include "harness/agent/os/pids.h"

/* Start from {0}. */
typedef struct {
    const Server *server;
    const SideRequest *request;
    Pids pids;     /* one process group, which the first leads; 0 for one that has ended */
    Pids backends; /* of the drivers' connections */
    pid_t group;
    int status; /* 0, or how a driver ended too soon, as process_wait() gives it; PROCESS_RUNNING if the load hangs */
} Drivers;

/* Starts the request's drivers, waits until each is connected, and leaves all stopped. False: see `status`. */
bool drivers_start(Drivers *drivers, const Server *server, const SideRequest *request);

void drivers_resume(const Drivers *drivers);

/* Stops the drivers. Sets `status` if one has ended. */
void drivers_pause(Drivers *drivers);

/* Sleeps while the load runs, but no longer than its first driver lives. */
void drivers_sleep(const Drivers *drivers, double seconds);

/* The drivers' CPU time so far, in microseconds. */
long long drivers_cpu(const Drivers *drivers);

/* Has the drivers end cleanly, or kills them if `status` is set. Returns the first bad status, or 0. */
int drivers_stop(Drivers *drivers);

/* Frees the load. If it hangs, its backends are stopped first, so that they take no CPU from other sides. */
void drivers_clear(Drivers *drivers);
