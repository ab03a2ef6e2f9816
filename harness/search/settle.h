/* Makes sure of the cases that the counts have chosen, and adds those that counts cannot choose. */
#pragma once

#include "harness/search/cases.h"
#include "harness/search/widen.h"

/* The Cases for the report, in its order. NULL after an error. */
GPtrArray *settle_cases(const SearchSubject *subject, const Push *push, Widened *widened, SearchFinding *finding,
                        GError **error);
