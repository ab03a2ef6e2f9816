/* Numbers with units, in the C locale. A parser takes the whole text or nothing, so "1.9" is no integer. */
#pragma once

#include <glib.h>
#include <stdbool.h>

bool parse_integer(const char *text, gint64 *value);

/* A finite decimal number. */
bool parse_number(const char *text, double *value);

/* A number and whatever follows it, without the space between: "16 MB" gives 16 and "MB". */
bool parse_quantity(const char *text, double *value, const char **unit);

/* Such as 500ms, 20s, 5 minutes or 1h30m, in seconds. A bare number is refused, except 0. */
bool parse_duration(const char *text, double *seconds);

/* Such as 512MB or 20GB, in bytes, with PostgreSQL's binary units. A bare number is refused, except 0. */
bool parse_size(const char *text, double *bytes);

/* 2% gives 0.02. The sign is required, since a bare 2 or 0.02 could be either. */
bool parse_percent(const char *text, double *fraction);

/* Short text, by value: format_duration(90).text. */
typedef struct {
    char text[40];
} Label;

/* With so many decimals, or "-" if it is not finite. */
Label format_fixed(double value, int decimals, const char *suffix);

Label format_duration(double seconds);
Label format_size(double bytes);

/* 0.058 gives +5.8%, and NAN gives "?". It adds digits where one would round a change to zero. */
Label format_change(double fraction);

/* Monotonic time, for spans; and the calendar's, for dates and for spans between processes. */
double clock_seconds(void);
double clock_epoch(void);

/* 2026-03-01 14:05 UTC */
Label format_time(double epoch);
