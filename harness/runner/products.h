/* Builds an experiment's variants on its hosts, in place of blocks, and compares what they install. */
#pragma once

#include "harness/plan/resolve.h"

/*
 * The experiment is not stored. It gets a Build for each variant and machine, up to the first build that fails. The
 * hosts cache the builds, so an experiment with the same matrix can use them.
 */
bool products_build(Experiment *experiment, const Trees *trees, const Notifier *notifier, GError **error);

/* After products_build(): whether all variants install the same bytes, on each machine. */
bool products_are_equal(const Experiment *experiment);
