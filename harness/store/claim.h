/* Who runs an experiment. Private to this package. */
#pragma once

#include "harness/store/sql.h"

/* The process's own descriptors of a database file, or NULL with errno set. They are never closed. */
Descriptors *descriptors_of(const char *path);

/* One of them, for reading. */
int descriptors_reader(const Descriptors *descriptors);

/* The stored state, but "interrupted" for one that is running with no process to run it. */
ExperimentState true_state(const Store *store, const char *id, const char *state);

bool anything_is_claimed(const Store *store);
