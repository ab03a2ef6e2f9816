/* What a search has looked at, and the cases that it has found. */
#pragma once

#include "harness/model/finding.h"
#include "harness/report/document/document.h"

/* Says how much of the changed code has run. The last two are the words for the variant and for its baseline. */
void found_add_opening(Document *document, const SearchFinding *finding, const char *subject, const char *baseline);
