/* What a side does in its turns. Each kind of work has a file of its own, and a row in work.c. */
#pragma once

#include "harness/agent/measure/rest.h"

typedef enum {
    PHASE_WARMUP,
    PHASE_MEASURE, /* the only one that instruments watch */
    PHASE_EXPLAIN,
} PhaseKind;

/* Times are in seconds. */
typedef struct {
    PhaseKind kind;
    double seconds;      /* of each side's own time */
    double turn;         /* the length of one */
    bool alone;          /* there is no other side, so the whole phase is one turn */
    double sample_every; /* of a side's own time */
    unsigned *random;    /* the state of the block's random numbers */
} Phase;

/* When a turn began and ended, by clock_now(). */
typedef struct {
    double start, end;
} Span;

/* A function that returns false has set the side's status. Any but `run` and `is_done` may be NULL. */
typedef struct Work {
    const char *name;
    size_t state_size;      /* of the side's work_state, which starts as zeros */
    bool has_untimed_parts; /* so it tells the instruments itself when its work starts and ends */

    /* Once, when the servers are up. */
    bool (*connect)(Side *side);

    /* Before and after each phase. The side's processes are not stopped then. */
    bool (*begin)(Side *side, const Phase *phase);
    bool (*end)(Side *side, const Phase *phase);

    /* Resumes the work, lets it run for a turn, and pauses it. Sets the span's end, and may move its start. */
    bool (*run)(Side *side, const Phase *phase, Span *span);

    /* The backends that finish their work after a pause, within the turn. The side's other processes are stopped. */
    const Pids *(*sessions)(Side *side);

    /* After each turn, once the side is at rest. */
    void (*settle)(Side *side, const Phase *phase, const Span *span, const Rest *rest);

    bool (*is_done)(const Side *side, const Phase *phase);

    /* Ends what is left, and completes the result. Unlike the others, it returns false for a fault of the host. */
    bool (*close)(Side *side, Fault *fault);
} Work;

/* NULL if there is none of that name. */
const Work *work_find(const char *name);

/* A random number from 0 up to 1. */
double phase_random(const Phase *phase);
