/* What a search is about: one variant against its baseline. */
#pragma once

#include "harness/base/notify.h"
#include "harness/model/experiment.h"
#include "harness/search/written.h"
#include "harness/source/changed.h"

enum { BASE, PATCHED, N_SIDES };

typedef struct {
    Arena *arena;
    const Notifier *notifier;
    const Matrix *matrix;
    ExperimentKind kind; /* of the experiment that is to time what is found, so that both have the same builds */
    Source *source;
    const Variant *variants[N_SIDES];
    const ChangedCode *code[N_SIDES]; /* as the lines of each side */
    Written written;
    bool *fails_on_base; /* is set after an error, if the base by itself meets one too */
} SearchSubject;
