/*
 * An instance's load: driver processes that stay connected, and that are stopped outside the instance's turns. So are
 * the server's other processes, such as the WAL writer. Its backends then have nothing to do, and need no signal.
 */
#pragma once

#include "harness/agent/data/server.h"
#include "harness/agent/os/pids.h"

/* Start from {0}. */
typedef struct {
    const Server *server;
    Pids drivers;  /* one process group, which the first leads; 0 for one that has ended */
    Pids backends; /* of the drivers' connections */
    Pids others;   /* the postmaster's other children */
    pid_t group;
    int status; /* 0, or how a driver ended too soon, as process_wait() gives it; PROCESS_RUNNING if the load hangs */
} Load;

/* Starts the request's drivers, waits until each is connected, and leaves all stopped. False: see `status`. */
bool load_start(Load *load, const Server *server);

/* Finds the server's processes anew. Call while they are not stopped. */
void load_find_processes(Load *load);

/* Stops the server's other processes, or lets them go on. */
void load_hold_server(const Load *load, bool held);

void load_resume(const Load *load);

/*
 * Stops the drivers, and waits until the backends have done what they were sent. Returns the clock_now() at which they
 * had; so that work counts as part of the turn. Sets `status` if a driver has ended or a backend never does.
 */
double load_pause(Load *load);

/* Sleeps while the load runs, but no longer than its first driver lives. */
void load_sleep(const Load *load, double seconds);

/* The drivers' CPU time so far, in microseconds. */
long long load_driver_cpu(const Load *load);

/* Has the drivers end cleanly, or kills them if `status` is set. Returns the first bad status, or 0. */
int load_stop(Load *load);

/* Frees the load. If it hangs, its backends are stopped first, so that they take no CPU from other instances. */
void load_clear(Load *load);
