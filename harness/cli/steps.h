/* What each thread is doing and since when, and when a log should be reminded of that. The caller guards all of it. */
#pragma once

#include <glib.h>

typedef struct Steps Steps;

/* `pause` is the least number of seconds between reminders. Each `now` below is in seconds on one clock. */
Steps *steps_new(double pause, double now);
void steps_free(Steps *steps);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Steps, steps_free)

/* Starts the thread's step, or gives new words for the step that it is at. An empty text ends the step. */
void steps_set(Steps *steps, const void *thread, const char *text, double now);

/* The thread has written this line to the log. */
void steps_note_line(Steps *steps, const void *thread, const char *text, double now);

/* The step that has changed last, with its time so far, or an empty text. The caller frees it. */
char *steps_latest(const Steps *steps, double now);

/* The reminders that are due, which count as written from now on. The caller frees the array, and so its texts. */
GPtrArray *steps_take_reminders(Steps *steps, double now);
