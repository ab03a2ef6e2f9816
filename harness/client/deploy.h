/* Installs the agent that is embedded in pgjoust on a host, and starts it. */
#pragma once

#include "harness/client/stream.h"

/*
 * Runs a shell on the host, which installs and starts the agent. `argv` is the ssh or srun command, without the shell.
 * `queue` is what srun prints when it waits for a node, which then has no time limit; it may be NULL.
 */
Link *deploy_remote(const ClientOptions *options, GPtrArray *argv, const Refusal *refusals, const char *queue,
                    GError **error);
