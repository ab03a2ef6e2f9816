/* Which libraries an experiment's builds get on each host, and whether its patches are then compiled. */
#pragma once

#include "harness/runner/run.h"

/* Reads the sources, before any worker starts. The result lives in the arena. */
struct Needs *libraries_read_needs(Arena *arena, const Experiment *experiment, const Trees *trees, GError **error);

/* Adds the libraries' options (char) for a variant, and sets `versions`. The host is asked once for each connection. */
bool libraries_choose(Worker *worker, Arena *arena, const Variant *variant, GPtrArray *options, const char **versions,
                      GError **error);

/* Whether the variant is a change to its baseline, of which libraries_check_build() should be told. */
bool libraries_has_patch(const Run *run, const Variant *variant);

/* Stores what the variant's build has left out of its changes, if anything. */
bool libraries_check_build(Worker *worker, const Variant *variant, const BuildResult *result, const Build *baseline,
                           GError **error);
