/*
 * Lists of things to do on a side, which the client writes. Each action is a verb and its words:
 *
 *     statement SQL    in the session, by the request's protocol; its rows are described, if it has an `answer`
 *     sql SQL          the same, but nobody reads its rows
 *     ask SQL          its rows are added to `asked`
 *     plan SQL         as "ask", but it is never timed, is run only in the first execution, and may fail; with an
 *                      `answer`, its rows are described in place of that
 *     reset SQL        as "sql", but before the first execution the thing that it names may be missing
 *     replica SQL      in a session with the replica
 *     list SQL         its rows are tables to read later: a name, a query, and the flags of a ListedTable
 *     program NAME...  runs one of the variant's programs, in an empty folder; its output is described in the same way
 *     client NAME...   runs one of the client's programs, in the drivers' folder
 *     crash            stops the server without a checkpoint
 *     start            starts it again
 *
 * work/scrutiny.h has a few more.
 */
#pragma once

#include "harness/agent/data/server.h"
#include "harness/agent/measure/answers.h"

typedef enum { ACTION_DONE, ACTION_BUSY, ACTION_FAILED } ActionState;

#define ACTIONS_MOST_TABLES 50

typedef struct {
    const char *name;
    const char *sql; /* NULL or empty if it is not to be read, as for the entry that stands for all that are too many */
    bool partial, numbered, unchanged, resized;
} ListedTable;

/* Set the first four, and leave the rest zero. */
typedef struct {
    const SideRequest *request;
    SideResult *result;
    Server *server, *replica;
    Wire session, replica_session;
    bool in_suite; /* its rows only read, and are too many for each to describe the tables that it left alone */
    bool repeated; /* an execution has ended on this server */
    bool timed;    /* the action's time counts, so its result is read only afterwards, or not at all */
    AnswerLog log;
    struct {
        Buffer text; /* as psql -A prints it */
    } asked;
    struct {
        const char *blob;
        Buffer rows;
    } input;
    ListedTable tables[ACTIONS_MOST_TABLES];
    size_t table_count;
    long long rows;       /* returned or changed by each "statement" so far */
    long long bytes;      /* that the server has sent for those */
    long long program_kb; /* the peak memory of the last program */
    int status;           /* once an action has failed: 1, or PROCESS_RUNNING if it hung */

    /* The action that is under way. */
    const ActionRequest *action;
    Wire *wire;
    pid_t program; /* it leads a process group */
    int gate;      /* if not 0, the program's sandbox is ready, and it starts when this is closed */
    int output;    /* if not 0, a pipe from its standard output */
} Actions;

/* The action of a list that follows `after`, or with NULL its first. NULL if there is none. */
const ActionRequest *actions_next(const Actions *actions, ActionList list, const ActionRequest *after);

/* Gets an action ready. What it does, and takes time for, begins with action_wait(). */
void action_prepare(Actions *actions, const ActionRequest *action);

/* If it fails, the side's result gets the action's number, and the server's error. */
ActionState action_wait(Actions *actions, double seconds);

/* Call when the action is done, and its clock has stopped. It reads the result. */
void action_finish(Actions *actions);

/* Declares the action that is under way to have hung. */
void action_give_up(Actions *actions);

/* Plays one action, or a list, to its end. False: see `status`. */
bool action_play(Actions *actions, const ActionRequest *action);
bool actions_play(Actions *actions, ActionList list);

/* Plays other SQL in an action's name, on one of the two sessions. An error is left in the wire, and is no failure. */
bool action_try(Actions *actions, const ActionRequest *action, Wire *wire, const char *sql, WireReader reader);

/* Ends the sessions and any program, and forgets their results. The next action connects again. */
void actions_close(Actions *actions);
