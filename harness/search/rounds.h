/* Counts the instructions of candidates on both sides, round by round. */
#pragma once

#include "harness/model/finding.h"
#include "harness/search/push.h"
#include "harness/search/widen.h"

/* Fills in each Count of a round that is meant to take so many seconds. `widened` learns of those that fail. */
bool rounds_count(const SearchSubject *subject, const GPtrArray *round, const char *doing, double seconds,
                  Widened *widened, GError **error);

/* Counts one again, without the others' set-ups. */
bool rounds_count_alone(const SearchSubject *subject, Count *count, Widened *widened, GError **error);

/* Counts the prospects and what follows from them, until the leads or the matrix's budget end. */
bool rounds_push(const SearchSubject *subject, Push *push, Widened *widened, SearchFinding *finding, GError **error);
