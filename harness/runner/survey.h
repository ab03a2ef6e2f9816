/*
 * Counts lines or instructions on an experiment's variants, in place of blocks. Nothing is timed, and nothing goes into
 * the store. Each answer is remembered in the cache, so a survey that is asked again does only what it still lacks.
 */
#pragma once

#include "harness/plan/resolve.h"
#include "harness/protocol/jobs.h"

/* The folder in the cache that has the answers. */
#define SURVEY_CACHE "surveys"

/* In a KIND_SURVEY it counts lines, and in any other experiment instructions. */
typedef struct {
    const char *workload;  /* it has the data and the settings, and without candidates also the work */
    SurveyRequest request;
    int seconds;           /* after which the remaining candidates are skipped; or 0 */
    SideResult *results;   /* the answer, for each variant; NULL if the task has failed */
    const char *error;     /* why it has */
} SurveyTask;

/* The arena owns the answers. */
typedef struct Survey {
    Arena *arena;
    bool only_builds;  /* it counts nothing, and needs no other field; see products.h */
    GPtrArray *tasks;  /* SurveyTask */
    const char *doing; /* for people, such as "running the library" */
    bool tolerant;     /* a task whose workload fails gets an error of its own, and the others go on */
    struct SurveyQueue *queue;
} Survey;

/* The experiment has one client count. Tasks need it to have one host, whose pool shares them. */
bool survey_run(Survey *survey, Experiment *experiment, const Trees *trees, const Notifier *notifier, GError **error);

/* What a workload runs, and on which data, as a hash. */
const char *survey_fingerprint(Arena *arena, const Matrix *matrix, const Workload *workload);
