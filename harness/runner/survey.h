/*
 * Counts lines or instructions on an experiment's variants, in place of blocks. Nothing is timed, and nothing goes into
 * the store. Each answer is remembered in the cache, so a survey that is asked again does only what it still lacks.
 */
#pragma once

#include "harness/plan/resolve.h"
#include "harness/runner/survey_task.h"

/* The arena owns the answers. */
typedef struct Survey {
    Arena *arena;
    bool only_builds;  /* it counts nothing, and needs no other field; see products.h */
    GPtrArray *tasks;  /* SurveyTask */
    const char *doing; /* for people, such as "running the library" */
    bool tolerant;     /* a task whose workload fails gets an error of its own, and the others go on */
    bool spends_data;  /* nothing else has its workloads, so the hosts keep none of their data */
    struct SurveyQueue *queue;
} Survey;

/* The experiment has one client count. Tasks need it to have one host, whose pool shares them. */
bool survey_run(Survey *survey, Experiment *experiment, const Trees *trees, const Notifier *notifier, GError **error);
