/* Messages and progress from long-running work. Only harness/cli prints them. */
#pragma once

#include <glib.h>

typedef enum {
    NOTICE_STATUS, /* what is going on just now; a log leaves it out */
    NOTICE_TRIAL,  /* one has ended; a terminal leaves it to the progress bar */
    NOTICE_EVENT,
    NOTICE_WARNING,
} NoticeKind;

/* Both functions may be called from any thread. A NULL Notifier says nothing. */
typedef struct {
    void (*notice)(void *context, NoticeKind kind, const char *text);
    void (*progress)(void *context, int done, int total, double seconds_left);
    void *context;
} Notifier;

void notify(const Notifier *notifier, NoticeKind kind, const char *format, ...) G_GNUC_PRINTF(3, 4);
