/* A link over a child's standard input and output: the agent itself, or the ssh or srun that carries it. */
#pragma once

#include "harness/base/child.h"
#include "harness/client/link.h"

/* An error of ssh or srun that a retry will not fix. `sign` is a part of its text. */
typedef struct {
    const char *sign, *message, *hint;
} Refusal;

typedef struct {
    Link link;
    ClientOptions options;
    const Refusal *refusals; /* ends with a NULL sign; NULL once the host has answered */
    Child *child;
    Buffer input;
    double last_heard;
} Stream;

/* Adds the final NULL to argv. */
Stream *stream_start(const ClientOptions *options, GPtrArray *argv, const Refusal *refusals, GError **error);

bool stream_send(Stream *stream, const void *data, gsize size, GError **error);

/* Waits a moment for more `input`. Fails when the child has ended, or has been silent for `timeout` seconds. */
bool stream_receive(Stream *stream, double timeout, GError **error);

/* Returns the link once the agent has greeted. Otherwise, and if `ok` is false already, frees it and returns NULL. */
Link *stream_finish_opening(Stream *stream, bool ok, GError **error);
