/* A profile of the server's backends. Stacks are unwound from the binary's own tables, so it needs no special build. */
#pragma once

#include "harness/agent/data/server.h"

/* Returns 0 unless the request has "profile_hz". Backends that start afterwards are sampled, until there are about
 * "profile_samples". */
pid_t perf_start(const Server *server);

/* Adds "profile", as folded stacks, or else "profile_error". */
void perf_stop(const Server *server, pid_t perf);
