/*
 * Internal: a running experiment. Each address of each host has a thread, its Worker.
 *
 * `lock` guards the experiment's growing lists, the store and the queues. The matrix and the variants never change, and
 * a block that a worker has taken is that worker's alone. Nothing waits for a host while it holds the lock.
 */
#pragma once
/*
 * Circle of includes: runner.h starts the workers, and they use its types. forecast.h asks builds.h what is cached, and
 * is told by it of each build. libraries.h has a worker ask its host.
 */

#include "harness/client/jobs.h"
#include "harness/runner/request.h"
#include "harness/runner/runner.h"

typedef struct {
    Experiment *experiment;
    const Trees *trees;
    Store *store;
    const Notifier *notifier;
    struct Survey *survey;     /* NULL, unless the run is one and has no blocks */
    const struct Needs *needs; /* see libraries.h */
    CancelToken cancel;        /* which the workers follow */
    GMutex lock, archive_lock;
    GCond changed;
    bool forecast_changed; /* so that the time left is shown anew; under the lock */
    GBytes *base_archive;  /* made when the first host needs it; under archive_lock */
    int unsupplied;        /* the workers that may still need that; under archive_lock */
} Run;

/* The blocks that a host still has to run. The workers of a pool share one queue. */
typedef struct {
    const Host *host;
    GQueue open; /* Block: not done, and not taken */
    int taken, workers;
    bool has_cells, done;
    GError *error; /* why its last worker gave up */
} HostQueue;

typedef struct Worker {
    Run *run;
    HostQueue *queue;
    ClientOptions options;
    const char *token;
    GThread *thread;
    struct Forecast *forecast;
    bool connecting, ended; /* under the lock */
    bool has_connected, was_admitted, supplied;
    double healthy_at; /* when it last got something done */
    int restarts;      /* of blocks, since it last finished one */

    /* These last for one connection, which holds the host's lock, so that nothing leaves the cache. */
    Client *client;
    struct Worker *driver; /* for the host on which the load runs, if that is another. It has only a client. */
    const Machine *machine;
    char *libraries;       /* that its builds may use, with their versions; NULL until the first build */
    const Build **builds;  /* for each variant */
    GHashTable *data_sets; /* from the key of each that has been made to its DataSize */
    GHashTable *openable;  /* "BUILD DATA": whether that build's server starts on that data set */
} Worker;

/* What the agent has said of a data set. */
typedef struct {
    double data_mb, room_mb; /* one copy, and the room that the disk has for copies */
    const char *after_setup; /* for setup_check(); it is interned */
} DataSize;

/* Two revisions that differ in more files are two releases, and not a patch. */
#define MOST_PATCHED_FILES 100

#define WITH_LOCK(run) G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&(run)->lock)

/* runner_run() for a survey. */
bool runner_survey(Experiment *experiment, const Trees *trees, Store *store, const Notifier *notifier,
                   struct Survey *survey, GError **error);

/* Does the run's survey on a connected worker's host. */
bool survey_serve(Worker *worker, GError **error);

/* The same for a survey that only builds. */
bool products_serve(Worker *worker, GError **error);

/* The thread's function. */
void *worker_main(void *context);

/* Under the lock. Adds a decision, and stores it. */
bool run_decide(Run *run, const char *host, DecisionKind kind, const char *detail, GError **error);

/* Before the workers start. */
bool run_store_functions(Run *run, GError **error);

/* Stores what the agent says of its machine, and with the host's first machine its cells. Checks that it is fit. */
bool machine_admit(Worker *worker, GError **error);

/* A job with the matrix's sandbox, limits and deadlines, and without an id. */
JobOrder worker_order(const Worker *worker, JobKind kind, const void *request, const char *doing);

/* Runs such a job. */
bool worker_job(Worker *worker, Arena *arena, JobKind kind, const void *request, const char *doing, void *result,
                GError **error);

/* Sends the files (InputFile) that the host lacks. Each is then known there by its hash. */
bool worker_upload(Worker *worker, const GPtrArray *files, GError **error);

/* If a step has hung: a "detail:" and a "hint:" line, each after a newline. The caller frees it. */
char *worker_explain_hang(const Hang *hang);

/* What must be known before any trial: that the constants do something, and that the variants pass their tests. */
bool prepare_checks(Worker *worker, GError **error);

/* Builds a variant unless it is there. A grid point may fail to build: then its Build has an error. */
const Build *prepare_build(Worker *worker, const Variant *variant, GError **error);

/* Builds a variant on the driver's host, and returns its key there, for the caller to free. Nothing is stored. */
char *prepare_driver_build(Worker *driver, const Variant *variant, GError **error);

/* The worker has built something, or never will. Frees the memory that sending source took. */
void prepare_let_go(Worker *worker);

/* Stores a variant whose programs do not work, for example its initdb, as one that failed to build. */
bool prepare_record_failure(Worker *worker, const Variant *variant, const char *cause, GError **error);

/* Builds what a variant's trials need, and makes their data. Fills in the fields that name all that. */
bool prepare_trial(Worker *worker, Arena *arena, const Cell *cell, const Variant *variant, ServerRequest *request,
                   GError **error);

/* One variant's part in a block that is to be submitted. */
typedef struct {
    const Variant *variant;
    const TrialOrder *order;     /* if it is of another block than the job's; otherwise NULL */
    int block;                   /* its place among the job's blocks, which comes back in the label */
    bool with_settings;          /* the result is to have pg_settings */
    const SurveyRequest *survey; /* of a survey; otherwise NULL */
    const char *data;            /* is set to the key of its data set */
} SideOrder;

/*
 * The one function that submits a block, whatever its aim and its method. It prepares what each side lacks. The result
 * has a side for each that was ordered. `id` may be NULL, as in a JobOrder.
 *
 * Sides of other blocks are played at the same time if they are counted. Otherwise they are later rows of a suite, with
 * the first row's variants in its order, and the result may lack the last of those rows.
 */
bool block_submit(Worker *worker, Arena *arena, const char *id, const TrialOrder *order, SideOrder *sides, int count,
                  const char *doing, BlockResult *result, GError **error);

/* Whether a cell can follow the first in one job, on its servers. If so, it adds to `size`, which starts as 0. */
bool cell_can_follow(const Experiment *experiment, const Cell *first, const Cell *cell, int variants, size_t *size);

/* How many sides of such trials the worker's machine can count at the same time. */
int worker_counts_at_once(const Worker *worker, const Cell *cell);

/* What this worker's machine would choose for an aim that needs no pilot run. Under the lock, if the aim explains. */
Method worker_method(const Worker *worker, const Cell *cell, Aim aim);

/* Unless the block's cell has a method, tries each of its variants for a moment, and chooses one. */
bool pilot_cell(Worker *worker, Block *block, TrialOrder order, GError **error);

/* Tells the user how a cell is to be measured. */
void pilot_announce(const Worker *worker, const Cell *cell, const Method *method);

/* Has the baseline make each workload's data and try its executions, so that bad SQL is refused before other builds. */
bool pilot_baseline(Worker *worker, GError **error);

/* Such as "tpcb, 8 clients". */
const char *run_cell_name(Arena *arena, const Experiment *experiment, const Cell *cell);

/* Reaches and locks the host's driver, if it has one. */
bool remote_load_connect(Worker *worker, GError **error);
void remote_load_close(Worker *worker);

/* As client_job() for a block of one side, whose load runs on the driver's host. */
bool remote_load_run(Worker *worker, Arena *arena, const JobOrder *order, BlockResult *result, GError **error);

/* Stores the sides (SideResult) of pilot runs as an attempt of their own at this block. */
bool block_store_failures(Worker *worker, Block *block, const GPtrArray *sides, GError **error);

/* Under the lock. The block is to be measured again as a new attempt, or is done. */
bool block_save(Worker *worker, Block *block, int attempt, bool done, GError **error);

/*
 * Checks a block that was measured by this method, and sets `stands` if it is then done. If its turns were unfair, the
 * cell gets another method, and its blocks start again.
 */
bool audit_block(Worker *worker, Block *block, const Method *method, bool *stands, GError **error);

/* Measures what the block still lacks. */
bool block_run(Worker *worker, Block *block, GError **error);
