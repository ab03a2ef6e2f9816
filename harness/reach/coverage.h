/* Experiments on builds that count the runs of each line. They are surveys, and are never timed. */
#pragma once

#include "harness/matrix/node.h"
#include "harness/runner/survey.h"

/* A workload that every such experiment has. It has no data, and does next to nothing. */
#define COVERAGE_IDLE "pgjoust-idle"

typedef struct {
    const char *variants[2]; /* names of the matrix's; the second may be NULL */
    const char *commit;      /* on which the first is put; NULL leaves it where it is */
    Node *workloads;         /* statements in place of the matrix's workloads; may be NULL */
    const GPtrArray *only;   /* the names of the workloads that reach_count() is to run; NULL for all */
} Covered;

/* A copy of the matrix's document with only these variants, its first host and one client count. */
Node *coverage_narrow(Arena *arena, const Matrix *matrix, const Covered *covered);

/* Such a copy as an experiment that counts instructions. It has the ordinary builds, as one of this kind would. */
Experiment *coverage_counting(Arena *arena, const Matrix *matrix, Node *document, ExperimentKind kind, Trees *trees,
                              GError **error);

/* Workloads that do not fit the source's release are left out. */
Experiment *coverage_experiment(Arena *arena, const Matrix *matrix, const Covered *covered, const Notifier *notifier,
                                Trees *trees, GError **error);

/* The task whose table says which lines of these files have code. No files means all. */
SurveyTask *coverage_code_task(Arena *arena, Texts files);

/* Fails unless that task has found that the build counts lines. */
bool coverage_check(const SurveyTask *task, GError **error);
