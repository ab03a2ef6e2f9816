/* Runs an experiment on its hosts, and stores each trial as it ends. */
#pragma once

#include "harness/plan/resolve.h"
#include "harness/store/store.h"

/*
 * Starts or goes on with an experiment that is in the store, and that the caller has claimed. Sets its state. A host
 * that fails does not stop the others; the error is then the first such host's. A cancelled experiment, too, gives
 * ERROR_INTERRUPTED.
 */
bool runner_run(Experiment *experiment, const Trees *trees, Store *store, const Notifier *notifier, GError **error);
