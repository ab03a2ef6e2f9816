/* The answers to surveys' tasks, in a folder of the user's cache. The longest unused go when it grows too large. */
#pragma once

#include "harness/model/experiment.h"
#include "harness/runner/survey_task.h"

#define SURVEY_CACHE "surveys"

/* What a workload runs, and on which data, as a hash. */
const char *survey_fingerprint(Arena *arena, const Matrix *matrix, const Workload *workload);

/* A hash of all that the answer depends on. */
const char *survey_cache_key(Arena *arena, const Experiment *experiment, const SurveyTask *task);

/* So many SideResults, or NULL if the cache does not have them whole. */
SideResult *survey_cache_get(Arena *arena, const char *key, int count);

bool survey_cache_put(const char *key, const SideResult *results, int count, GError **error);

void survey_cache_trim(void);
