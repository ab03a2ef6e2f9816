/* How every command starts, resumes and cancels an experiment. Only the process that has claimed one may run it. */
#pragma once

#include "harness/plan/extend.h"
#include "harness/plan/resolve.h"
#include "harness/store/watch.h"

/* What a command works with. The arena owns all that is returned to it. */
typedef struct {
    Arena *arena;
    Store *store;
    const Notifier *notifier;
} Workspace;

/* The last two come with an error. */
typedef enum {
    LAUNCH_FINISHED,
    LAUNCH_STOPPED, /* it ran, is in the store, and can be resumed */
    LAUNCH_REFUSED, /* the store is as it was before */
} LaunchOutcome;

/*
 * Stores and runs what resolve_new() has made. It is taken out again if the user's input proves to be wrong before the
 * first trial. `automatic` is stored with it, and is NULL unless nightly or bisect starts it.
 */
LaunchOutcome launch_new(const Workspace *workspace, Experiment *experiment, const Trees *trees,
                         const AutoExperiment *automatic, GError **error);

/* Claims and loads the experiment that store_find() chooses. The caller unlocks `claim`, also after a failure. */
Experiment *launch_claim(const Workspace *workspace, const char *which, FileLock **claim, GError **error);

/* Finishes a claimed experiment, unless it has finished already. `base` is for launch_use_base(). */
LaunchOutcome launch_resume(const Workspace *workspace, Experiment *experiment, const char *base, GError **error);

/* Gives a claimed, finished comparison more blocks where it needs them. */
LaunchOutcome launch_extend(const Workspace *workspace, Experiment *experiment, const ExtendRequest *request,
                            GError **error);

/* Runs what a row of a claimed, finished comparison still lacks to say why it changed. */
bool launch_explain(const Workspace *workspace, Experiment *experiment, const Cell *cell, const Variant *variant,
                    GError **error);

/* Has the variants sent as differences from a commit that the hosts have already. NULL changes nothing. */
void launch_use_base(Trees *trees, const char *commit);

/* Marks an experiment as cancelled, and waits until the process that runs it has stopped. */
bool launch_cancel(Store *store, const Experiment *experiment, GError **error);
