/* From the counts of a search to the few cases that a report shows, and the workloads that time them. */
#pragma once

#include "harness/matrix/node.h"
#include "harness/model/finding.h"
#include "harness/search/push.h"

typedef struct {
    CaseKind kind;
    const char *row; /* NULL if it is not to be timed */
    Count *count;
    const char *error; /* of a CASE_REFUSED */
} Case;

GPtrArray *cases_choose(Arena *arena, const Push *push);

/* Adds a copy to a list of Cases. */
void cases_append(Arena *arena, GPtrArray *cases, Case chosen);

/* Adds to the finding's cases, and to a map of workloads. `prefix` goes before the name of the row. */
void case_add(Arena *arena, const Push *push, const Case *chosen, const char *prefix, SearchFinding *finding,
              Node *workloads);
