/*
 * A count shows no sleep, no call of the kernel and no cache miss. So the timed rows must between them run each changed
 * line that waits, and each changed function if the verdict could be "same".
 */
#pragma once

#include "harness/search/widen.h"

/* A pattern for a line that waits. */
#define COVER_WAITS "sleep\\(|Sleep\\(|sync\\(|XLogFlush|WaitLatch|WaitEventSetWait"

typedef struct {
    GPtrArray *more; /* Candidate: a few that run what the timed ones do not */
    int left;        /* such lines and functions that even those do not run */
} Cover;

/* `timed` has Candidates. */
bool cover_choose(const SearchSubject *subject, const Widened *widened, const GPtrArray *timed, bool every_function,
                  Cover *cover, GError **error);
