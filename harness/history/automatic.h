/*
 * The experiments that nightly, bisect and commitfest start. Each is stored with a fingerprint of what it measures. So
 * these commands need no stored plan: when run again, they take the same steps, and find the finished ones in the
 * store.
 */
#pragma once

#include "harness/analysis/analysis.h"
#include "harness/runner/launch.h"

/* The fingerprints of a resolved experiment. Two experiments with different `salt` are never taken for the same. */
AutoExperiment automatic_describe(Arena *arena, const Experiment *experiment, const char *watch, const char *salt);

/*
 * Loads and finishes a stored experiment. `experiment` is set once it is loaded, even if it then fails. `repo` is the
 * source that the matrix names now, and is used if the stored one has moved. `base` is for launch_use_base().
 */
bool automatic_resume(const Workspace *workspace, const char *id, const char *repo, const char *base,
                      Experiment **experiment, GError **error);

/*
 * Runs a design, or resumes a stored experiment with the same fingerprint. `experiment` is set as soon as there is one.
 * If there is none, `refused` may name the variant that could not be resolved.
 */
bool automatic_measure(const Workspace *workspace, const Design *design, Experiment **experiment,
                       const VariantSpec **refused, const char *salt, const char *base, GError **error);

/* Of the rows that have this verdict beyond the margin in both analyses, the second's largest; or NULL. */
const Comparison *automatic_confirmed(const Analysis *first, const Analysis *second, StatsVerdict verdict);

/* Whether a row has this verdict beyond the margin, and a search's counts made it sure. That is no chance finding. */
bool automatic_is_borne_out(const Analysis *analysis, StatsVerdict verdict);

/* The first variant that failed to build or to make its data, or NULL. */
const Variant *automatic_unbuilt(const Experiment *experiment);

/* Whether such a variant did build, so that it was its data that failed. */
bool automatic_compiled(const Experiment *experiment, const Variant *variant);

/* Only one of each such command may run on a database at a time. */
FileLock *automatic_lock(Store *store, const char *command, GError **error);
