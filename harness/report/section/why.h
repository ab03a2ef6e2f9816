/* Internal: the parts of a report that say why a row changed. */
#pragma once

#include "harness/analysis/explanation.h"
#include "harness/report/report.h"

/* One sentence, and a list. In `brief` they take ten lines at most. */
void why_add_summary(Document *document, const Analysis *analysis, const Explanation *explanation, bool brief);

/* Tables of cost by function. */
void why_add_costs(Document *document, const Analysis *analysis, const Explanation *explanation);

/* With whether the patch changes it, and what else its figures stand for. */
const char *why_function_name(Arena *arena, const FunctionCost *function);
