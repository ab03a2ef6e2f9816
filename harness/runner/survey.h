/* Runs workloads once on a coverage build, in place of blocks, and reads how often some lines ran. Nothing is timed. */
#pragma once

#include "harness/plan/resolve.h"

/* The lines (LineSpan) of a source file that are asked about, and the answer. */
typedef struct {
    const char *path;
    GArray *spans;
    int last_line;
    bool *code;        /* by line: whether it has code */
    GHashTable **runs; /* for each workload: from a line to a pointer to its count, a double. NULL if it ran none. */
} SurveyFile;

/* A workload's counts are of one execution, or of so many seconds of a loop. */
typedef struct {
    double seconds;
    const char *error; /* why it could not be run; otherwise NULL */
} SurveyRun;

/* The arena owns the answers. */
typedef struct Survey {
    Arena *arena;
    bool only_builds;  /* it counts nothing, and needs no other field; see products.h */
    GHashTable *files; /* from a path to its SurveyFile */
    bool tolerant;     /* a workload that fails gets an error of its own, and the others go on */
    SurveyRun *runs;   /* one for each of the matrix's workloads, zeroed by the caller */
} Survey;

/* The experiment is not stored. For counts, it has one host, one client count and one variant: a coverage build. */
bool survey_run(Survey *survey, Experiment *experiment, const Trees *trees, const Notifier *notifier, GError **error);

/* What a workload runs, and on which data, as a hash. */
const char *survey_fingerprint(Arena *arena, const Matrix *matrix, const Workload *workload);
