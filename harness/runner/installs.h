/* Where an experiment's builds are. */
#pragma once

#include "harness/base/error.h"
#include "harness/model/experiment.h"

/* For each address that has built the named variant, a Pair of it and the prefix. Only a local one is checked. */
GPtrArray *installs_find(Arena *arena, const Experiment *experiment, const char *name, GError **error);
