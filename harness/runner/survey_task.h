/* One question of a survey, and its answer. */
#pragma once

#include "harness/protocol/jobs.h"

/* In a KIND_SURVEY it counts lines, and in any other experiment instructions. */
typedef struct {
    const char *workload; /* it has the data and the settings, and without candidates also the work */
    SurveyRequest request;
    int seconds;         /* after which the remaining candidates are skipped; or 0 */
    SideResult *results; /* the answer, for each variant; NULL if the task has failed */
    const char *error;   /* why it has */
} SurveyTask;
