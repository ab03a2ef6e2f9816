/*
 * The results database; docs/database.md describes it. Each function is one transaction, so a process that is killed
 * leaves whole things or nothing. One thread uses a Store at a time. Several processes may share the file.
 */
#pragma once

#include "harness/base/error.h"
#include "harness/base/files.h"
#include "harness/base/notify.h"
#include "harness/model/method.h"
#include "harness/model/uncompiled.h"

typedef struct Store Store;

/* A foreign or newer file is ERROR_INPUT, and is not touched. Unless `create`, a missing one reads as empty. */
Store *store_open(const char *path, bool create, GError **error);

/* The same, for a Store that says when it waits for another process, or makes its file private. */
Store *store_open_notifying(const char *path, bool create, const Notifier *notifier, GError **error);

/* An empty database, which is gone once it is closed. */
Store *store_open_scratch(GError **error);

void store_close(Store *store);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Store, store_close)

/* Whether this is a database of any pgjoust. */
bool store_is_database(const char *path);

/* The suffixes of a database's files, such as "-wal". The first is empty, and the list ends with NULL. */
extern const char *const store_suffixes[];

/* With its matrix, files, variants, axes, provenances, reaches and decisions. */
bool store_add_experiment(Store *store, const Experiment *experiment, GError **error);
bool store_delete_experiment(Store *store, const char *id, GError **error);
bool store_set_state(Store *store, const char *id, ExperimentState state, GError **error);

bool store_add_machine(Store *store, const Experiment *experiment, const Machine *machine, GError **error);
bool store_add_build(Store *store, const Experiment *experiment, const Build *build, GError **error);
bool store_put_uncompiled(Store *store, const Experiment *experiment, const Uncompiled *uncompiled, GError **error);
bool store_add_decision(Store *store, const Experiment *experiment, const Decision *decision, GError **error);

/* The experiment's cells from `first` on, their plans of looks, and its number of comparisons. */
bool store_add_cells(Store *store, const Experiment *experiment, int first, GError **error);

/* Calls experiment_set_method(), and stores what that sets. If it fails, the cell is left as it was. */
bool store_set_method(Store *store, Experiment *experiment, const Cell *cell, const Method *method, GError **error);

/* The plans of looks that extend_cells() has made, and the experiment's state. */
bool store_extend(Store *store, const Experiment *experiment, GError **error);

/* Adds or updates `count` of the experiment's blocks. */
bool store_put_blocks(Store *store, const Experiment *experiment, int first, int count, GError **error);

/* With its raw output (Pair) and its seconds (ProgressPoint). */
bool store_add_trial(Store *store, const Experiment *experiment, const Trial *trial, const GPtrArray *outputs,
                     const GPtrArray *progress, GError **error);

/*
 * `which` is an id, the start of one, or a name for its newest experiment; NULL is the newest of all. `kind`, unless it
 * is KIND_ANY, limits the choice. The caller frees the experiment.
 */
Experiment *store_load(Store *store, const char *which, ExperimentKind kind, GError **error);

/* The whole id of the experiment that store_load() would choose. */
const char *store_find(Store *store, Arena *arena, const char *which, GError **error);

/* Passes the experiment's patches and scripts to guard_input(), as loading it does. */
bool store_guard_inputs(Store *store, const char *id, GError **error);

/* The newest experiment without its blocks and trials, which are only checked, and counted in `trials`. */
Experiment *store_load_outline(Store *store, int *trials, GError **error);

/* Adds to `progress`, for each Trial, a list of its ProgressPoints. */
bool store_load_progress(Store *store, Arena *arena, const Experiment *experiment, GHashTable *progress,
                         GError **error);

/*
 * A faster load, for histories. It needs the whole id, and a trial has only its place, its status and the matrix's
 * metric.
 */
Experiment *store_load_brief(Store *store, const char *id, GError **error);

typedef struct {
    const char *id, *name;
    ExperimentKind kind;
    ExperimentState state;
    double created_at;
    int trials;
} Summary;

/* The newest first, and at most `limit`, or with -1 all. */
GPtrArray *store_list(Store *store, Arena *arena, int limit, GError **error);

/* The facts (Pair) of the machine that last ran an experiment at this address. Empty if none has. */
GPtrArray *store_last_facts(Store *store, Arena *arena, const char *address, GError **error);

/* Whether someone has set the state to "cancelled". */
bool store_is_cancelled(Store *store, const char *id);

/*
 * Claims the right to run an experiment; ERROR_TRANSIENT if another process has it. An experiment that is stored as
 * running, but that nobody has claimed, is loaded and listed as interrupted.
 */
FileLock *store_claim(Store *store, const char *id, GError **error);
