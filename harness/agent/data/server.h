/* A PostgreSQL server that is this process's child, and listens only on a socket in the job's private folder. */
#pragma once

#include "harness/agent/session/job.h"

/*
 * A variant's programs may write to `data`, to the folder of the socket, and to the folders that server_writable()
 * names. They may only read `folder`.
 */
typedef struct Server {
    Job *job;
    const ServerRequest *request;
    Texts own_settings;   /* after the request's */
    Path scratch;         /* within the job's, for its socket */
    Path install, client; /* whose postgres, and whose pgbench and psql */
    Path program;         /* the install's postgres, unless the caller has linked another */
    Path data;            /* the caller sets this */
    Path folder;          /* for logs; emptied for each job */
    Path drivers;         /* in which drivers run, find their scripts and log their transactions */
    Path log;
    bool terse;                   /* its reports are kept short, since they share a message with other servers' */
    const struct Server *primary; /* of a replica; otherwise NULL */
    const Words *inputs;          /* files of the user's that its programs may read; may be NULL */
    int port;                     /* in its socket's name, and on the request's `listen` address */
    pid_t pid;                    /* the process to wait for; 0 when it is not running */
    double deadline;              /* by clock_now(), for the request's `total_limit`; or 0 */
    pid_t postmaster;             /* the one to signal, which is the parent of the server's other processes */
} Server;

/* Finds the request's two installs. Each of a job's servers has a name of its own. */
bool server_prepare(Server *server, Job *job, const ServerRequest *request, const char *name, Fault *fault);

/* The request's limit, in seconds. */
double server_limit(const Server *server);

/* The seconds until an action that has taken so many has hung, by either of the request's limits. */
double server_time_left(const Server *server, double spent);

/* A path among this server's writable folders. */
Path server_writable(const Server *server, const char *name);

/* For one of the variant's programs, which may write to `writable` unless that is NULL. Free it with sandbox_clear().
 */
Confinement server_confinement(const Server *server, const char *writable);

/* Where the processes of a coverage build, or those under callgrind, write their counts. */
Path server_counts_folder(const Server *server);

/* Starts with the request's settings and then these, which may be NULL. False: see the log. */
bool server_start(Server *server, const char *const *settings);

Path server_socket_folder(const Server *server);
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
 * Starts one of an install's programs, or one of host_drivers, connected to this server, in `drivers`, behind the
 * request's `driver_prefix`. Its output goes to the files NAME.out and NAME.err in `folder`. `more` may be NULL.
 */
pid_t server_spawn(const Server *server, const char *install, const char *name, const char *const *argv,
                   const Words *more);

pid_t server_spawn_tied(const Server *server, const char *install, const char *name, const char *const *argv,
                        const Words *more, Ties ties);

/* Starts one of the variant's own programs, in server_program_folder(). `output` is a pipe, or 0 to discard it. */
pid_t server_spawn_program(const Server *server, const char *name, const char *const *argv, Ties ties, int gate,
                           int output);
Path server_program_folder(const Server *server);

/* As server_spawn(), and waits as process_run() does. */
int server_run(const Server *server, const char *install, const char *name, const char *const *argv, const Words *more,
               double seconds);

/* What psql prints for this SQL, or NULL if it fails. It lives as long as the job. */
const char *server_query(const Server *server, const char *name, const char *sql);

/* The end of a file in `folder`. It lives as long as the job. */
const char *server_read(const Server *server, const char *file, size_t limit);

/* Reads the logs of the server and of the step. False if the host is to blame for a failure, or spoils a success. */
bool server_report(const Server *server, bool failed, const char *step, Logs *logs, Fault *fault);
