/*
 * Errors, as PostgreSQL words them. A message is one line with no full stop. Lines that start with "detail: " or
 * "hint: " may follow, as whole sentences; any other line is quoted output.
 */
#pragma once

#include <glib.h>
#include <stdatomic.h>
#include <stdbool.h>

typedef enum {
    ERROR_INPUT,       /* the user's command or file is wrong */
    ERROR_FAILED,      /* trying again will not help */
    ERROR_TRANSIENT,   /* a link or a host is in trouble, and may recover */
    ERROR_INTERRUPTED, /* see interrupt_request() */
} ErrorCode;

/* Both return false. The second starts with "origin: ", such as a file and line, and is always ERROR_INPUT. */
bool error_set(GError **error, ErrorCode code, const char *format, ...) G_GNUC_PRINTF(3, 4);
bool error_at(GError **error, const char *origin, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* Adds to the end of an error that is set. Returns false. */
bool error_append(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);

bool error_is(const GError *error, ErrorCode code);

/* Asks all long work in this process to stop. Safe in a signal handler. */
void interrupt_request(void);

/* Stops one piece of work, such as a run, and leaves the rest of the process alone. */
typedef struct CancelToken {
    struct CancelToken *parent; /* of the work that this is part of, which stops this too; may be NULL */
    double deadline;            /* it stops from this clock_seconds() on; 0 for never. Waiting moves it. */
    atomic_bool cancelled;      /* any thread may set it */

    /* These belong to cancel_set_activity(). */
    int waiting, working; /* the threads that follow this token, or one below it */
    double paused_at;
} CancelToken;

/* Makes the calling thread obey this token, or with NULL none. A new thread must be handed its token. */
void cancel_follow(CancelToken *token);
CancelToken *cancel_current(void);

typedef enum {
    ACTIVITY_NONE,
    ACTIVITY_WAITING, /* for a host that others are using */
    ACTIVITY_WORKING, /* on a host that it has to itself */
} Activity;

/*
 * Says what the calling thread does, until it says otherwise or follows another token. It must be ACTIVITY_NONE when
 * the thread ends. A token's time stands still while one of its threads is waiting and none is working.
 */
void cancel_set_activity(Activity activity);

/* How long the calling thread's finished waits have taken, in all. */
double cancel_waited_seconds(void);

/* False, and ERROR_INTERRUPTED, once the process or the calling thread's token has been asked to stop. */
bool interrupt_check(GError **error);

/* Sleeps, but no longer than until an interrupt. */
bool interrupt_sleep(double seconds, GError **error);
