/* What the agent is asked to do in a trial or a block; docs/protocol.md lists the fields. */
#pragma once

#include "harness/model/method.h"
#include "harness/protocol/message.h"

void request_add_words(Message *request, const char *name, const GPtrArray *words);
void request_add_file(Message *request, const char *name, const InputFile *file);
void request_add_settings(Message *request, const GPtrArray *settings);

/* Has the job run in sandboxes of this realm, with the matrix's limits. A NULL realm adds nothing. */
void request_add_sandbox(Message *request, const Matrix *matrix, const char *realm);

typedef struct {
    const Matrix *matrix;
    const Cell *cell;
    Method method;
    int host_threads;
    int seed;
    bool profile; /* for a loop of transactions, only with METHOD_TIMED */
    bool pilot;   /* has probes and fine slices, whatever the matrix says */
} TrialOrder;

/* Adds the load and the probes, to one variant's request that has its settings. `with_settings` fetches pg_settings. */
void request_add_load(Message *request, const TrialOrder *order, const Variant *variant, bool with_settings);

/* Begins a block job for so many instances. Each one's "instance" field and its own request are to follow. */
void request_begin_block(Message *request, const TrialOrder *order, int instances);
