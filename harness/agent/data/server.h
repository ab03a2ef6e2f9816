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
    bool terse;           /* its reports are kept short, since they share a message with other servers' */
    const char *upstream; /* for a replica, the folder of its primary's socket */
    int port;             /* in its socket's name, and on the request's "listen" address */
    pid_t pid;            /* the process to wait for; 0 when it is not running */
    pid_t postmaster;     /* the one to signal, which is the parent of the server's other processes */
} Server;

/* Finds the installs that the request names as "server" and "client". */
bool server_prepare(Server *server, Job *job, Fault *fault);

/* Empty unless the job is sandboxed. A program in it may write only to `folder` and beside the server's socket. */
Words server_sandbox(const Server *server, const char *folder);

/* Where the processes of a coverage build write their counts. */
Path server_counts_folder(const Server *server);

/* Starts with the request's "setting" fields and then these, which may be NULL. False: see the log. */
bool server_start(Server *server, const char *const *settings);

Path server_socket(const Server *server);

/* Whether it still runs. It is set to exit when any backend crashes. */
bool server_is_alive(Server *server);

/* Whether its log says that one of its processes has crashed. */
bool server_has_crashed(const Server *server);

/* Stops it at once, without a checkpoint. */
void server_stop(Server *server);

/* The same, and waits until all its processes have ended. False if they do not. */
bool server_crash(Server *server);

/* The host's id for one of the server's processes, as the server itself numbers it. */
pid_t server_process(const Server *server, pid_t own_id);

/*
 * Starts one of an install's programs, or one of host_drivers, connected to this server, in `folder`, behind the
 * request's "driver_prefix". Its output goes to the files NAME.out and NAME.err there. `more` may be NULL.
 */
pid_t server_spawn(const Server *server, const char *install, const char *name, const char *const *argv,
                   const Words *more);

pid_t server_spawn_tied(const Server *server, const char *install, const char *name, const char *const *argv,
                        const Words *more, Ties ties);

/* Starts one of the variant's own programs, in server_program_folder(). Only its errors are kept. */
pid_t server_spawn_program(const Server *server, const char *name, const char *const *argv, Ties ties, int gate);
Path server_program_folder(const Server *server);

/* As server_spawn(), and waits as process_run() does. */
int server_run(const Server *server, const char *install, const char *name, const char *const *argv, const Words *more,
               double seconds);

/* Adds the end of a file in `folder` to the job's result. */
void server_attach(const Server *server, const char *field, const char *file, size_t limit);

/* Adds the status, and the logs of the server and of the step NAME. False if the host is to blame. */
bool server_report(const Server *server, const char *status, const char *name, Fault *fault);
