/* Messages and progress from long-running work. Only harness/cli prints them. */
#pragma once

#include <glib.h>

typedef enum {
    NOTICE_STATUS, /* the step that the calling thread is at, until notify_step_end(); a log shows only a long one */
    NOTICE_TRIAL,  /* one has ended; a terminal leaves it to the progress bar */
    NOTICE_EVENT,
    NOTICE_WARNING,
} NoticeKind;

/*
 * Both functions may be called from any thread. A NULL Notifier says nothing. `total` is 0 when there are no trials to
 * count, and `seconds_left` is NAN when it is not known.
 */
typedef struct {
    void (*notice)(void *context, NoticeKind kind, const char *text);
    void (*progress)(void *context, int done, int total, double seconds_left);
    void *context;
} Notifier;

void notify(const Notifier *notifier, NoticeKind kind, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* Ends the calling thread's step, with an empty NOTICE_STATUS. */
void notify_step_end(const Notifier *notifier);
