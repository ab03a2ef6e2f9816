/* One client's conversation with the agent, on standard input and output. */
#pragma once

#include "harness/protocol/buffer.h"

typedef struct {
    const char *work; /* absolute, and with no links in it */
    const char *lock_file;
    double idle_seconds; /* a client that is silent for so long has lost its link */
} SessionOptions;

/* Answers requests until the client leaves or SIGTERM comes. By then, no process that it started is left. */
bool session_run(const SessionOptions *options, Fault *fault);
