/*
 * A daily command line for systemd or for cron. Its words are quoted, so that any text reaches the program unchanged.
 */
#pragma once

#include "harness/base/arena.h"
#include "harness/base/error.h"
#include "harness/base/notify.h"

typedef struct {
    int hour, minute;
    const GPtrArray *words; /* char; the program's absolute path, and then the command, which names the units */
} Timer;

/* Such as 02:30. */
bool timer_parse_time(const char *text, Timer *timer, GError **error);

/* Writes a service and its timer into the folder, or if that is NULL among the user's own units. */
bool timer_write_units(Arena *arena, const Timer *timer, const char *folder, const Notifier *notifier, GError **error);

/* A line for a user's crontab, which adds all output to the file `log`. */
const char *timer_cron_line(Arena *arena, const Timer *timer, const char *log, GError **error);
