/* The database that --db names. The call's arena owns what is returned. */
#pragma once

#include "harness/cli/command.h"
#include "harness/runner/launch.h"

const char *stored_path(const Call *call);
Store *stored_open(const Call *call, bool create, GError **error);

/* Its store is NULL after a failure. */
Workspace stored_workspace(const Call *call, bool create, GError **error);

/* As store_load(). */
Experiment *stored_load(const Call *call, Store *store, const char *which, ExperimentKind kind, GError **error);

/* "pgjoust VERB ID", with the call's --db. */
const char *stored_command(const Call *call, const char *verb, const Experiment *experiment);
