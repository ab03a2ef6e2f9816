/*
 * A program to converse with, on its standard input and output. It has a session of its own, so the terminal's Ctrl-C
 * does not reach it. When this process dies, however it does, the program's input ends and on Linux it gets SIGTERM.
 */
#pragma once

#include "harness/base/error.h"

typedef struct Child Child;

/* Searches PATH. A program that is not installed is ERROR_FAILED. */
Child *child_start(const char *const *argv, GError **error);

/* ERROR_TRANSIENT if the program has ended, or takes no byte for `stall` seconds. */
bool child_write(Child *child, const void *data, gsize size, double stall, GError **error);

/* Waits a moment. Returns how many bytes came, which may be none, or -1 when the output has ended. */
gssize child_read(Child *child, void *data, gsize size);

/* The end of what it has written to standard error. */
const char *child_errors(const Child *child);

bool child_has_ended(Child *child);

/* Whether it has ended with exit status 0. */
bool child_succeeded(Child *child);

/* Ends its input, gives it so many seconds to exit, then ends it by signals. May be repeated. */
void child_stop(Child *child, double grace);

/* Stops it at once if it still runs. Accepts NULL. */
void child_free(Child *child);
