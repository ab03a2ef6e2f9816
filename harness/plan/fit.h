/* Whether a matrix fits a variant's source, as far as can be told before a build. A misfit is ERROR_INPUT. */
#pragma once

#include "harness/source/source.h"

/* Against the matrix's "releases". A tree that does not say which release it is passes. */
bool fit_check_release(const Matrix *matrix, Source *source, const Revision *revision, GError **error);

/* The settings that the variant's server would get in each workload. `constants` (Pair) are the variant's. */
bool fit_check_settings(const Matrix *matrix, Source *source, const char *tree, const VariantSpec *spec,
                        const GPtrArray *constants, GError **error);

/* Whether a workload's "releases" take in this major release. */
bool fit_workload(const Workload *workload, int release);
