/* The kinds of work that a trial can do. Each has a file of its own in load/, and a row in load/kind.c. */
#pragma once

#include "harness/model/metric.h"

typedef struct WorkKind {
    const char *unit;    /* what its counts are given for: a "second" or an "execution" */
    bool per_second;     /* it does as much work as its time holds, so its counts are rates */
    bool has_clients;    /* it has a cell for each of the matrix's client counts; otherwise one session does the work */
    bool one_task;       /* it repeats the very work that it is named after, which may be in any installed file */
    bool no_autovacuum;  /* which would take work away from a VACUUM, and change plans in mid-trial */
    Metric usual_metric; /* its verdict is about this, where the matrix asks for a rate or for nothing */
    const struct WorkEngine *engine; /* see load/kind.h */
} WorkKind;
