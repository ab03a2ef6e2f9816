/* The grid of a tuning experiment. */
#pragma once

#include "harness/model/experiment.h"
#include "harness/source/source.h"

/* Fills experiment->axes from the constants that have values, and from what `tree` and `spec` give them now. */
bool axes_resolve(Experiment *experiment, Source *source, const char *tree, const VariantSpec *spec, GError **error);
