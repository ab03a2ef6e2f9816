/*
 * The experiments that nightly and bisect start. Each is an ordinary one, stored with a fingerprint of what it
 * measures. So neither keeps a plan: run again, they take the same steps, and find those that are done in the store.
 */
#pragma once

#include "harness/runner/runner.h"
#include "harness/store/watch.h"

/* The arena owns all that this package returns. */
typedef struct {
    Arena *arena;
    Store *store;
    const Notifier *notifier;
} Sweeper;

/* For a resolved experiment. `salt` tells apart those that are alike, but must not stand in for each other. */
Errand errand_describe(Arena *arena, const Experiment *experiment, const char *watch, const char *salt);

/* Stores a resolved experiment, and runs it. */
bool errand_start(const Sweeper *sweeper, Experiment *experiment, const Trees *trees, const Errand *errand,
                  GError **error);

/* Loads one, and finishes it unless it has finished. `experiment` is set once it is loaded, whatever comes after.
 * `repo` is the source that its matrix names now, which is used if the stored one has moved. */
bool errand_resume(const Sweeper *sweeper, const char *id, const char *repo, const char *base, Experiment **experiment,
                   GError **error);

/*
 * Runs a design, or goes on with a stored experiment like it. `experiment` is set as soon as there is one;
 * if there is none, `refused` may name the variant that could not be resolved.
 * `base`, here and above, may name a commit that the hosts have, so that only differences from it are sent.
 */
bool errand_measure(const Sweeper *sweeper, const Design *design, Experiment **experiment, const VariantSpec **refused,
                    const char *salt, const char *base, GError **error);

/* The first variant that failed to build or to make its data, or NULL. */
const Variant *errand_unbuilt(const Experiment *experiment);

/* Tells the two apart. */
bool errand_compiled(const Experiment *experiment, const Variant *variant);
