/*
 * A Watch is a matrix in one run of nightly, with its failures. A failure is raised once, and stays open until a run no
 * longer sees it.
 */
#pragma once

#include "harness/history/automatic.h"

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
 * Adds a Watch for a matrix file. `design` is NULL, and `error` is set, if the file could not be read. Such a watch is
 * added as unusable, and so is one that nightly cannot run.
 */
void watch_add(Arena *arena, GPtrArray *watches, const char *path, Design *design, GError **error);

/*
 * Raises a FINDING_PATCH or a FINDING_FAILURE.
 * The text is worded as an error is. A NULL subject is its first line without figures.
 */
void watch_fail(const Workspace *workspace, Watch *watch, FindingKind kind, const char *subject, const char *text);

/* For a night that has ended: its hosts and its trials that failed. `failure` is the runner's, or NULL. */
void watch_inspect(const Workspace *workspace, Watch *watch, const Experiment *night, const GError *failure);

/* Clears the open failures that this run did not see. */
void watch_clear(const Workspace *workspace, const Watch *watch);

/* The name under which a file that cannot be read has its finding. */
const char *watch_file_name(Arena *arena, const char *path);

/* Clears that finding. */
void watch_clear_file(const Workspace *workspace, const Watch *watch);

/* Whether it is a failure that has not been seen to end. */
bool finding_stands(const Finding *finding);

/* Of a list of Findings. Only failures that stand are counted. */
int findings_count_regressions(const GPtrArray *findings);
int findings_count_failures(const GPtrArray *findings);
