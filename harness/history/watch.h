/* A matrix in one run of nightly, and the failures that it has. A failure is a new finding only if it does not stand.
 */
#pragma once

#include "harness/history/errand.h"

typedef struct {
    const char *path;
    const char *name;     /* the matrix's, or if that cannot be read the file's */
    const Design *design; /* NULL if it cannot be read */
    const char *unusable; /* then the error's text */

    /* What became of it. */
    const char *outcome;
    const char *night; /* the experiment's id, or NULL */
    bool failed;
    bool complete;     /* its latest night has finished, with a good trial of each variant in each cell */
    GPtrArray *raised; /* Finding: those that are new */
    GPtrArray *seen;   /* char: the subjects of its failures, new or not */
} Watch;

/*
 * Raises a FINDING_PATCH or a FINDING_FAILURE.
 * The text is worded as an error is. A NULL subject is its first line without figures.
 */
void watch_fail(const Sweeper *sweeper, Watch *watch, FindingKind kind, const char *subject, const char *text);

/* For a night that has ended: its hosts and its trials that failed. `failure` is the runner's, or NULL. */
void watch_inspect(const Sweeper *sweeper, Watch *watch, const Experiment *night, const GError *failure);

/* Clears the failures that stand, and were not seen in this run. */
void watch_clear(const Sweeper *sweeper, const Watch *watch);

/* The name under which a file that cannot be read has its finding. */
const char *watch_file_name(Arena *arena, const char *path);

/* Clears that finding. */
void watch_clear_file(const Sweeper *sweeper, const Watch *watch);

/* Whether it is a failure that has not been seen to end. */
bool finding_stands(const Finding *finding);
