/* Sends findings to people. One counts as sent through a channel only once that has taken it. */
#pragma once

#include "harness/history/errand.h"

/* Either may be NULL. */
typedef struct {
    const char *webhook; /* a URL, or the path of a file that holds one */
    const char *command; /* for sh -c */
} Channels;

/* Finds a bad webhook before the work, and not after it. */
bool alert_check(const Channels *channels, GError **error);

/* Sends what these watches (char) have not yet sent. One that is refused holds up neither the next, nor the other
 * channel. */
bool alert_send(const Sweeper *sweeper, const Channels *channels, const GPtrArray *watches, GError **error);
