/* What the agent is asked to do in a trial; docs/protocol.md lists the fields. */
#pragma once

#include "harness/model/experiment.h"
#include "harness/protocol/message.h"

void request_add_words(Message *request, const char *name, const GPtrArray *words);
void request_add_file(Message *request, const char *name, const InputFile *file);
void request_add_settings(Message *request, const GPtrArray *settings);

typedef struct {
    const Matrix *matrix;
    const Cell *cell;
    const Variant *variant;
    int host_threads;
    int seed;
    bool profile;
    bool with_settings; /* fetch pg_settings */
} TrialOrder;

/* Adds the load and the probes, to a request that has its settings. */
void request_add_load(Message *request, const TrialOrder *order);
