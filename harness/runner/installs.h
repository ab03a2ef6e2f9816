/* Where an experiment's builds are. */
#pragma once

#include "harness/base/error.h"
#include "harness/model/experiment.h"

/* A Pair for each address that has built the variant: the address, and the prefix there. Only a local one is checked.
 */
GPtrArray *installs_find(Arena *arena, const Experiment *experiment, const char *variant, GError **error);
