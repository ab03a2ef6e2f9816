/* One trial's server with its own copy of the data, from the restore to the report. */
#pragma once

#include "harness/agent/data/restore.h"
#include "harness/agent/measure/actions.h"

typedef struct {
    Server server;
    Server replica;  /* its job is NULL unless the request's "replica" is "standby" or "subscriber" */
    Job replica_job; /* which has the folder of the replica's socket */
    Actions actions;
    Path data_set;
    DataCopy copy, replica_copy;
    pid_t linker;        /* of a padded server, until it is awaited; -1 if it could not start */
    long long free_mb;   /* on the disk, when the server started */
    const char *step;    /* the last one begun; its logs go into the report */
    const char *failure; /* not-started, aborted, hung or crashed; NULL while all is well */
} Instance;

/* Finds the builds and the data that the job's request names, writes its scripts, and links its layout. */
bool instance_open(Instance *instance, Job *job, int copy, Fault *fault);

/* Writes the request's scripts into the drivers' folder. */
bool instance_write_scripts(const Server *server, Fault *fault);

/* Restores the data, and adds the spare WAL that the request asks for. Call restore_flush() before measuring. */
bool instance_restore(Instance *instance, Fault *fault);

/* A padded server is linked while the data is restored. If that fails, the installed server is used. */
void instance_await_link(Instance *instance);

/* Starts the servers, plays the list "opening", and fills the buffers if the request says so. */
void instance_start(Instance *instance);

/* Sets `failure` from the way in which a client program ended, as process_wait() gives it. */
void instance_check_exit(Instance *instance, int status);

/* Adds the status and the logs to the job's result, and stops the server. False if the host is to blame. */
bool instance_close(Instance *instance, Fault *fault);
