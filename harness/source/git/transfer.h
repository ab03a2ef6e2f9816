/*
 * A fetch or a download that is sure to end. libgit2 1.5 has no time limits, and cannot be called back from a read, so
 * the work is done in a child process, which can be killed.
 */
#pragma once

#include "harness/source/source.h"

/* The child writes this, and the parent reads it. */
typedef struct {
    _Atomic gint64 bytes;    /* received */
    _Atomic gint64 steps;    /* of work on this machine, such as indexing */
    _Atomic gint64 messages; /* from a server that is still preparing its answer */
    _Atomic int objects, total_objects;
} TransferProgress;

typedef struct {
    bool (*run)(void *context, TransferProgress *progress, GError **error); /* in the child */
    void *context;
    const char *what;   /* for errors: "fetch URL" */
    const char *folder; /* if not NULL, the size of its files counts as the bytes received */
} Transfer;

/* The process must have no other thread at work. */
bool transfer_run(const Transfer *transfer, SourceLimits limits, const Notifier *notifier, GError **error);
