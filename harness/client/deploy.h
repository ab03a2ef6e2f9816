/* Putting the agent that pgjoust carries where it is to run. */
#pragma once

#include "harness/client/stream.h"

/*
 * Has a carrier, given as argv less its command, run a shell on a host, which installs and starts the agent. `queue`,
 * if not NULL, is what the carrier says when it must wait for a machine, which may then take any time.
 */
Link *deploy_remote(const ClientOptions *options, GPtrArray *argv, const Refusal *refusals, const char *queue,
                    GError **error);
