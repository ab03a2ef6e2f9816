/* A PostgreSQL server that is this process's child, and listens only on a socket in the job's private folder. */
#pragma once

#include "harness/agent/session/job.h"

typedef struct {
    Job *job;
    Path install, client; /* whose postgres, and whose pgbench and psql */
    Path program;         /* the install's postgres, unless the caller has linked another */
    Path data;            /* the caller sets this */
    Path folder;          /* for logs and scripts; emptied for each job */
    Path log;
    bool terse; /* its reports are kept short, since they share a message with other servers' */
    pid_t pid;  /* 0 when it is not running */
} Server;

/* Finds the installs that the request names as "server" and "client". */
bool server_prepare(Server *server, Job *job, Fault *fault);

/* Starts with the request's "setting" fields and then these, which may be NULL. False: see the log. */
bool server_start(Server *server, const char *const *settings);

/* Whether it still runs. It is set to exit when any backend crashes. */
bool server_is_alive(Server *server);

/* Whether its log says that one of its processes has crashed. */
bool server_has_crashed(const Server *server);

/* Stops it at once, without a checkpoint. */
void server_stop(Server *server);

/*
 * Starts one of an install's programs, or one of host_drivers, connected to this server, in `folder`, behind the
 * request's "driver_prefix". Its output goes to the files NAME.out and NAME.err there. `more` may be NULL.
 */
pid_t server_spawn(const Server *server, const char *install, const char *name, const char *const *argv,
                   const Words *more);

pid_t server_spawn_tied(const Server *server, const char *install, const char *name, const char *const *argv,
                        const Words *more, Ties ties);

/* The same, and waits as process_run() does. */
int server_run(const Server *server, const char *install, const char *name, const char *const *argv, const Words *more,
               double seconds);

/* Adds the end of a file in `folder` to the job's result. */
void server_attach(const Server *server, const char *field, const char *file, size_t limit);

/* Adds the status, and the logs of the server and of the step NAME. False if the host is to blame. */
bool server_report(const Server *server, const char *status, const char *name, Fault *fault);
