/* A daily command line for systemd or for cron. Whatever its words hold, they arrive as they are. */
#pragma once

#include "harness/base/arena.h"
#include "harness/base/error.h"

#define TIMER_UNIT "pgjoust-nightly"

typedef struct {
    int hour, minute;
    const GPtrArray *words; /* char; the first is an absolute path */
} Timer;

/* Such as 02:30. */
bool timer_parse_time(const char *text, Timer *timer, GError **error);

/* The texts of TIMER_UNIT.service and TIMER_UNIT.timer. */
const char *timer_service(Arena *arena, const Timer *timer, GError **error);
const char *timer_calendar(Arena *arena, const Timer *timer);

/* A line for a user's crontab, which adds all output to the file `log`. */
const char *timer_cron_line(Arena *arena, const Timer *timer, const char *log, GError **error);
