/* What the command `reach` prints. Each function takes a list of ChangeReach. */
#pragma once

#include "harness/reach/count.h"
#include "harness/report/document/document.h"

/* With `details`, no table is cut short. */
Document *reach_document(Arena *arena, const GPtrArray *changes, const GPtrArray *findings, bool details);

/* For the caller to free. */
char *reach_json(const GPtrArray *changes, const GPtrArray *findings);
