/* What some functions cost together, with all that they call. */
#pragma once

#include "harness/protocol/call_graph.h"
#include "harness/protocol/record.h"

/* It is exact unless the functions' own callees call them back. Then it is an estimate, and at most the total. */
long long inclusive_cost(const CallGraph *graph, Texts names, Texts more_names);
