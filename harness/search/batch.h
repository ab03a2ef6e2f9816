/*
 * Candidates that one session plays on one data set. Each distinct set-up has a schema of its own there, so that no
 * set-up is run under callgrind. All lives in the arena.
 */
#pragma once

#include "harness/runner/survey.h"
#include "harness/search/script.h"
#include "harness/search/subject.h"

typedef struct Batch Batch;

Batch *batch_new(Arena *arena);

/* Each adds nothing if the batch has one that runs the same. The second is for callgrind, and allows more time. */
void batch_add(Batch *batch, const Candidate *candidate);
void batch_add_to_count(Batch *batch, const Candidate *candidate, bool warmed);

/* Adds the last one once more. */
void batch_repeat(Batch *batch);

/* Its rows are kept as its result's text. */
void batch_add_question(Batch *batch, const Shape *shape);

/*
 * A script's steps, in their order and in a new session. Those whose text is in `known`, which may be NULL, are not
 * counted. All scripts of a batch have one prelude.
 */
void batch_add_script(Batch *batch, TestScript *script, GHashTable *known);

int batch_size(const Batch *batch);
int batch_setups(const Batch *batch);

/* Whether the candidate would add no set-up. */
bool batch_has_setup(const Batch *batch, const Candidate *candidate);

typedef enum {
    COUNT_BASE_LINES,   /* all lines, on the baseline alone, which then is side 0 */
    COUNT_LINES,        /* those of the changed files, on both sides */
    COUNT_INSTRUCTIONS, /* on both sides */
} Counting;

typedef struct {
    Counting counting;
    const char *doing;         /* for people */
    const char *commit;        /* on which the baseline is put; may be NULL */
    int seconds;               /* for a batch; 0 for no limit */
    const char *code[N_SIDES]; /* is set, if lines are counted: the table of those that have code */
} BatchRun;

/* Runs each Batch, unless the cache has its answer. */
bool batches_run(const SearchSubject *subject, const GPtrArray *batches, BatchRun *run, GError **error);

/*
 * The rest is for a batch that has been run. A place that is out of range, or was not played, is PLAYED_SKIPPED. So is
 * a counted candidate whose set-up has gone differently on the two sides.
 */
const CandidateResult *batch_result(const Batch *batch, int side, int place);

/* The table of its lines, or NULL. */
const char *batch_lines(const Batch *batch, int side);

Origin batch_origin(const Batch *batch, int place);

/* A script's step is cut out of it for this. */
const Candidate *batch_candidate(Batch *batch, int place);
