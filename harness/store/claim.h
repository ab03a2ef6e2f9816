/* Who runs an experiment. Private to this package. */
#pragma once

#include "harness/store/sql.h"

/* The stored state, but "interrupted" for one that is running with no process to run it. */
ExperimentState claim_state(const Store *store, const char *id, const char *state);

bool claim_any_held(const Store *store);
