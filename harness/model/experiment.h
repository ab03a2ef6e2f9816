/*
 * An experiment: a matrix, resolved to trees, with all that has been measured. Its arena owns everything,
 * except that a new experiment borrows the matrix of its Design.
 * Variants, cells, machines and blocks are numbered from 0 by their place in their list.
 */
#pragma once

#include "harness/model/matrix.h"
#include "harness/model/metric.h"
#include "harness/model/states.h"
#include "harness/protocol/message.h"

/* Such as "0.3.0 (commit 0123456789ab)", once main() has given the commit. */
const char *pgjoust_version(void);
void pgjoust_set_commit(const char *commit);

#define NO_POINT (-1)

typedef struct {
    const char *origin, *name;
    int index;               /* 0 is the baseline, or the reference if there is one */
    const VariantSpec *spec; /* empty for other tools' results */
    GPtrArray *constants;    /* Pair: the spec's, or a grid point's */
    int point;               /* its place in the tuner's grid, or NO_POINT */
    const char *commit;      /* that the patches go on; NULL for a tarball */
    const char *tree;
    const char *data_format; /* equal for variants that can share data */
} Variant;

typedef struct {
    int index;
    const char *host, *workload;
    int clients, threads, scale;           /* scale 0: no pgbench tables */
    const struct Method *method;           /* NULL until one is chosen; read it with experiment_method() */
    const struct LookPlan *first_looks;    /* NULL for other tools' results */
    const struct LookPlan *extended_looks; /* the latest that "extend" has made, or NULL */
} Cell;

/* One address of a host, as one agent described it. A new kernel, compiler or Slurm node makes a new machine. */
typedef struct {
    int index;
    const char *host, *address;
    GPtrArray *facts; /* Pair */
} Machine;

typedef struct {
    int machine, variant;
    BuildStatus status;
    const char *key, *compiler, *binary_sha256, *install_sha256, *pg_config;
    const char *error;
    int compiled;
    double seconds;
} Build;

typedef enum {
    BLOCK_MEASURE,
    BLOCK_CONFIRM,
    BLOCK_PROFILE, /* under perf. This and all below only explain, and count toward no metric. */
    BLOCK_COUNT,   /* under callgrind */
    BLOCK_TRACE,   /* under EXPLAIN ANALYZE, with wait events */
    N_PURPOSES
} BlockPurpose;

typedef struct {
    int index, cell;
    int number; /* within its cell, from 1 */
    int round;  /* the planner's batch on its host, from 0 */
    int group;  /* within the round; the cells of a host get the same groups */
    BlockPurpose purpose;
    int size;
    int *variants; /* in the order of their trials */
    int attempt;   /* from 1; only the latest counts */
    bool done;
} Block;

/* A figure that explains a trial or tests its soundness; docs/database.md lists them. The name is interned. */
typedef struct {
    const char *name;
    double value;
} Probe;

/* Starts the name of a probe that gives the mean number of sessions in a wait event. */
#define WAIT_PREFIX "wait:"

typedef struct {
    int block, attempt, variant, machine;
    TrialStatus status;
    const char *error;        /* if not ok: the last lines of pgbench and the server */
    double values[N_METRICS]; /* NAN if not measured */
    double rounding;          /* of another tool's result: half of its last digit, as a part of it; or 0 */
    GArray *probes;           /* Probe; may be NULL */
    const char *settings;     /* pg_settings as name=value lines, in a variant's first good trial of a cell */
    const char *plan;         /* in that trial too: what EXPLAIN says of a statement; or NULL */
    const char *answer;       /* the same for its first rows */
    const char *results;      /* of work that is timed by its executions, as load/answer_text.h has them; or NULL */
    const char *profile;      /* folded stacks, or NULL */
    const char *call_graph;   /* of all its executions, as protocol/call_graph.h has it; or NULL */
    const char *trace;        /* what EXPLAIN ANALYZE says of its statements, or NULL */
    gint64 transactions, failed, retried;
    double ended_at, seconds; /* the latter with restore, start and warm-up */
} Trial;

/* One second of a trial. */
typedef struct {
    double second, tps;
    double latency; /* milliseconds; NAN if not given */
} ProgressPoint;

/* A decision of the runner or an event on a host, kept because the trials do not show it. */
typedef struct {
    const char *host;
    DecisionKind kind;
    const char *detail;
} Decision;

/* What is to be measured, before any revision is looked up. resolve_new() makes an Experiment of it. */
typedef struct {
    ExperimentKind kind;
    Matrix *matrix;
    const GPtrArray *reaches;  /* Reach: what is known of it, to be stored with the experiment; may be NULL */
    const GPtrArray *findings; /* SearchFinding: the same for what a search has found */
} Design;

typedef struct {
    Arena *arena;
    const char *id;
    ExperimentKind kind;
    ExperimentState state;
    const char *source;  /* for people: "master (0123456789ab)" */
    const char *reading; /* for people: how other tools' files were read; NULL for pgjoust's own trials */
    double created_at;
    const char *measured_by; /* the pgjoust_version() that began it; NULL for other tools' results */
    Matrix *matrix;
    GArray *looks;   /* int: the looks that were foreseen before there were cells; each cell has a LookPlan */
    int comparisons; /* how many share the table's 95% */
    bool unpaired;   /* imported without blocks */
    GPtrArray *axes; /* Constant: what is tuned, each with its present value among its values, in the grid's order */
    GPtrArray *variants, *cells, *machines, *builds, *blocks, *trials, *decisions;
    GPtrArray *trials_by_cell;                     /* read it with experiment_cell_trials() */
    GPtrArray *provenances, *reaches, *uncompiled; /* see provenance.h, reach.h and uncompiled.h */
    bool explaining; /* "pgjoust explain" runs it, so a count may take its time. It is not stored. */
} Experiment;

Experiment *experiment_new(void);
void experiment_free(Experiment *experiment);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Experiment, experiment_free)

/* Hands an experiment, or NULL, to the arena. */
Experiment *experiment_own(Arena *arena, Experiment *experiment);

/* Each appends a zeroed item, with its index set. */
Variant *experiment_add_variant(Experiment *experiment, const char *name);
Cell *experiment_add_cell(Experiment *experiment);
Machine *experiment_add_machine(Experiment *experiment);
Block *experiment_add_block(Experiment *experiment, int cell, int size);

/* A trial that is ok, and has no values yet. */
Trial trial_empty(void);

/* Copies the trial's strings, and takes a reference to its probes. */
Trial *experiment_add_trial(Experiment *experiment, const Trial *trial);

/* The Trials of all its blocks and attempts, in order. NULL if it has none. */
const GPtrArray *experiment_cell_trials(const Experiment *experiment, const Cell *cell);

/* The variant's first good trial of the cell that has a trace, or else a call graph. NULL if there is none. */
const Trial *experiment_explaining_trial(const Experiment *experiment, const Cell *cell, const Variant *variant,
                                         bool traced);

/* What a variant is compared with: the matrix's baseline. That itself is compared with the reference, if any. */
const Variant *experiment_baseline(const Experiment *experiment, const Variant *variant);

/* It borrows the experiment's matrix. */
Design experiment_design(const Experiment *experiment);

bool experiment_is_tuning(const Experiment *experiment);

/* Whether it is about one of many entries or commits that share the machine, and so is kept short. */
bool experiment_is_one_of_many(const Experiment *experiment);

/* Whether it was read from other tools' files. Then it has no source and no builds, and is never stored or run. */
bool experiment_is_external(const Experiment *experiment);

/*
 * Whether it came by "pgjoust import". Then its matrix is someone else's, and nothing that it names may be run or read.
 */
bool experiment_is_foreign(const Experiment *experiment);

const Cell *experiment_cell_of(const Experiment *experiment, const Trial *trial);

/* The cell with the host, workload and client count of `like`, or NULL. */
const Cell *experiment_find_cell(const Experiment *experiment, const Cell *like);

/* The host's most recently seen machine, or NULL. */
const Machine *experiment_machine(const Experiment *experiment, const char *host);

/* The variant's latest build on any machine of the host, or NULL. */
const Build *experiment_build(const Experiment *experiment, const char *host, int variant);

void experiment_add_decision(Experiment *experiment, const char *host, DecisionKind kind, const char *detail);

/* The host's latest decision of this kind, or NULL. */
const char *experiment_decision(const Experiment *experiment, const char *host, DecisionKind kind);

/* The server's settings in a cell: the matrix's, then the workload's, the variant's and its constants. */
GPtrArray *experiment_settings(Arena *arena, const Experiment *experiment, const Cell *cell, const Variant *variant);

bool block_has(const Block *block, int variant);
bool block_only_explains(const Block *block);

bool trial_is_ok(const Trial *trial);

/* Whether the server crashed, hung or never started, so that the variant's other trials are only survivors. */
bool trial_is_fatal(const Trial *trial);

/*
 * Whether it ran under a tool that the user did not ask for, and that may itself be the cause of a failure. Such a
 * failure is not held against the variant.
 */
bool trial_is_unasked(const Experiment *experiment, const Trial *trial);

/* NAN if the trial has no such probe. */
double trial_probe(const Trial *trial, const char *name);

/* Ignores a value that is not finite. `probes` must exist. */
void trial_add_probe(Trial *trial, const char *name, double value);

/* Whether it belongs to its block's latest attempt. */
bool trial_is_current(const Experiment *experiment, const Trial *trial);

/* A fact, or "unknown". */
const char *machine_fact(const Machine *machine, const char *name);

bool machine_has_tool(const Machine *machine, const char *tool);

/* A fact as a number, or -1. */
double facts_number(const GPtrArray *facts, const char *name);

Metric experiment_metric(const Experiment *experiment);

/* NULL for other tools' results. */
const Workload *experiment_workload(const Experiment *experiment, const Cell *cell);

/* What a cell is judged by, in an experiment that goes by `metric`. Executions have a time in place of a rate. */
Metric experiment_cell_metric(const Experiment *experiment, const Cell *cell, Metric metric);
