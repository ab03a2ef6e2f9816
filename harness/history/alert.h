/* Sends findings to a webhook and to a command. A finding is sent again until the channel has accepted it. */
#pragma once

#include "harness/history/watch.h"

/* Either may be NULL. */
typedef struct {
    const char *webhook; /* a URL, or the path of a file that holds one */
    const char *command; /* for sh -c */
} Channels;

/* Finds a bad webhook before the work, and not after it. */
bool alert_check(const Channels *channels, GError **error);

/* Sends the findings of each Watch that have not been sent yet. One that is refused does not hold up the others. */
bool alert_send(const Workspace *workspace, const Channels *channels, const GPtrArray *watches, GError **error);
