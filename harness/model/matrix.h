/*
 * A checked matrix: what the user asked for. harness/matrix makes it, and docs/matrix.md explains each field.
 * An `origin` is where the user wrote the thing, such as "lwlock.yaml:14". Lists are never NULL.
 */
#pragma once

#include <stdbool.h>

#include "harness/base/arena.h"
#include "harness/model/work.h"

typedef enum { CANDIDATES_ALL, CANDIDATES_SHAPES, CANDIDATES_CALLS, CANDIDATES_TESTS } CandidateKinds;

/* These are in the order of their fields' choices. A stored matrix may have another word: that is one past the last. */
typedef enum { PREWARM_OS, PREWARM_BUFFERS, PREWARM_NONE } Prewarm;
typedef enum { CLIENT_OF_BASELINE, CLIENT_OF_VARIANT } ClientSource;
typedef enum { DATA_AUTO, DATA_SHARED, DATA_OWN } DataSharing;
typedef enum { STRATEGY_RACE, STRATEGY_GRID } Strategy;
typedef enum { REPLICA_NONE, REPLICA_STANDBY, REPLICA_SUBSCRIBER } Replica;
typedef enum { REPLICATION_CATCH_UP, REPLICATION_STREAMING, REPLICATION_SYNCHRONOUS } Replication;

typedef enum { TIMED_EACH, TIMED_TOGETHER, TIMED_ALL } TimedPart;
extern const char *const timed_names[];

typedef enum { SWITCH_AUTO, SWITCH_ON, SWITCH_OFF } Switch;

typedef struct {
    const char *origin, *name, *value;
} Pair;

/* A patch or a script, read once and kept, so that an edit during the run changes nothing. */
typedef struct {
    const char *origin;
    const char *path; /* absolute; for a patch also a URL, or "-" for standard input; NULL for SQL given in place */
    const char *sha256;
    GBytes *content;
    const char *note; /* what the user should know about how it was chosen, or NULL */

    /* SQL that is put together from the user's files has these. Otherwise they are NULL. */
    GPtrArray *parts; /* InputPart */
    GPtrArray *data;  /* InputFile: those that a set-up's \copy reads */
} InputFile;

/* A piece of such SQL. */
typedef struct {
    const char *text;
    int line; /* on which it starts in the whole */
    const InputFile *file;
    int file_line;
    const InputFile *rows; /* if it is a COPY FROM STDIN for the agent */
} InputPart;

typedef struct {
    const char *origin;
    const char *system, *cc, *cflags; /* NULL where not given */
    GPtrArray *options;               /* char */
} BuildOptions;

typedef struct {
    const char *origin, *name;
    const char *rev;
    const char *branch, *worktree, *commit,
        *revert; /* plan/changes.c turns these and the next into a revision or a patch */
    int commitfest;
    const char *entry_version;
    const char *changes_head; /* once that is done: the newest commit that they had */
    const char *installed;
    bool is_extension;     /* the source is an extension's, which is built for that prefix */
    GPtrArray *extensions; /* InputFile: each an archive of its folder; the matrix's, unless it has its own */
    GPtrArray *variables;  /* Pair */
    GPtrArray *patches;    /* InputFile */
    GPtrArray *settings;   /* Pair */
    GPtrArray *constants;  /* Pair */
    BuildOptions build;    /* with the matrix's own merged in */
    bool bare;
    int part;   /* in an ablation, the patch of the series that this is about, from 1; otherwise 0 */
    bool alone; /* it has only that patch, and not all but that */
} VariantSpec;

typedef struct {
    const char *origin;
    const char *builtin;
    InputFile *file;
    int weight;
} Script;

typedef struct {
    const char *origin;
    InputFile *script; /* NULL if there is no background load */
    int clients;
    double rate;
} Background;

/* Lists of CPUs or of NUMA nodes, such as "0-3,8"; NULL for anywhere. */
typedef struct {
    const char *origin;
    const char *server, *driver;
} Placement;

/* One entry of the key "sweep": a variable, a setting or the scale, and the values that it takes. */
typedef struct {
    const char *origin;
    const char *over;
    GPtrArray *values; /* char; a range is expanded into it */
    int from, to;      /* `to` is 0 unless it is a range */
} VariedValues;

/* A suite of more queries is screened for those that have changed, and its mail shows only those. */
#define SMALL_SUITE 10

typedef struct {
    const char *origin, *name;
    const struct Driver *driver; /* see harness/load/driver.h */
    const char *library, *about; /* the library's workload that it was made from, and what it stresses; or NULL */
    GPtrArray *releases;         /* char: as the matrix's */
    const char *builtin;
    const char *test; /* what a driver other than pgbench runs; NULL for pgbench */
    InputFile *script;
    GPtrArray *scripts;             /* Script; the two above end up here too */
    GPtrArray *setups, *statements; /* InputFile: as they were given */
    const char *folder;
    TimedPart timed;
    GPtrArray *only;                        /* char */
    InputFile *setup;                       /* all that psql runs */
    InputFile *session, *reset, *statement; /* plain SQL, which the agent runs */
    const char *making;                     /* the script whose earlier statements make the data, or NULL */
    bool makes_in_session;                  /* those statements make a temporary table, and so run in each session */
    bool leaves_dead_rows;                  /* they do, or keep autovacuum away */
    GPtrArray *command, *arguments, *sizes; /* char */
    GPtrArray *before;                      /* char: whole commands */
    GPtrArray *earlier;                     /* the same, each as a list of its words */
    bool cold, planning, recovery;
    Replica replica;
    Replication replication;
    const WorkKind *kind;
    bool fresh;                    /* each execution has a server of its own, on the original data */
    int transactions;              /* 0 where not given */
    int scale, threads, max_tries; /* 0 where not given */
    double rate, sample;
    const char *protocol;
    bool connect, vacuum, exceeds_buffers;
    Background background;
    Placement cpus, numa;
    GPtrArray *varied;     /* VariedValues: the matrix has a workload for each combination, in place of this one */
    const char *family;    /* the name that the user gave it */
    GPtrArray *own_values; /* Pair: the combination that this workload has */
    GPtrArray *variables, *settings; /* Pair */
    GPtrArray *varied_settings;      /* char: those that differ between its variants, or within its family */
    GPtrArray *initdb;               /* char */
    GPtrArray *only_included; /* char: the names of a folder's files that have no row, since others include them */

    /* A suite has `rows` (ScriptRow), and the matrix has a workload for each in its place. Those have the rest. */
    GPtrArray *rows;
    const char *suite, *query; /* the names of the suite, with its varied values, and of the row within it */
    int suite_size;
    const char *shared_servers; /* rows with the same text here may follow each other on one server; or NULL */
    bool is_relied_on;          /* later queries of its script would see what it writes */
} Workload;

typedef struct {
    const char *origin, *name;
    GPtrArray *urls; /* char; several make a pool */
    const char *work, *token_file, *ca_file, *pin;
    GPtrArray *ssh, *srun; /* char */
    double cache_limit, retry, stall;
    GPtrArray *drivers;  /* Host: none, or the one on which the load runs */
    const char *address; /* by which that reaches this host */
} Host;

typedef struct {
    const char *origin;
    GPtrArray *list; /* char; a range is expanded into it */
    const char *from, *to, *step;
    double factor;
} Values;

typedef struct {
    const char *origin, *name;
    const char *file, *define, *literal, *setting;
    Values values;
    const char *present; /* the key "default" */
} Constant;

typedef struct {
    const char *origin;
    const char *variant, *budget;
    Strategy strategy;
    int confirm;
} TuneOptions;

typedef struct {
    const char *origin;
    int count, max;
    int max_long;                /* in place of `max`, in a cell whose trials are long */
    double precision, threshold; /* 0 where not given */
    const char *budget;
} Blocks;

typedef struct {
    const char *origin, *repo, *base; /* there is no repo if every variant is installed */
    const char *installed;
    int commitfest;
} SourceSpec;

/* 0 where not given. */
typedef struct {
    const char *origin;
    double memory, disk; /* bytes */
    int processes;
} SandboxLimits;

typedef struct Node Node;

typedef struct {
    const char *origin, *name;
    SourceSpec source;
    GPtrArray *releases;                                 /* char: "18", "15-18" or "15+" */
    const char *reference;                               /* if set, the first of `variants` is made from it */
    GPtrArray *variants, *constants, *hosts, *workloads; /* VariantSpec, Constant, Host, Workload */
    GPtrArray *settings;                                 /* Pair */
    GPtrArray *clients;                                  /* char */
    GPtrArray *extensions;                               /* InputFile */
    BuildOptions build;
    TuneOptions tune;
    Blocks blocks;
    const char *metric;
    Prewarm prewarm;
    ClientSource pgbench;
    DataSharing data;
    double warmup, duration, timeout, prepare_timeout, max_gap, margin;
    bool warmup_given, duration_given; /* if not, the two above are for trials that take no turns */
    const char *turns_text, *colocate_text;
    Switch turns, colocate;
    double turn;  /* in seconds; 0 where not given */
    bool may_pad; /* see agent/build/layout.h */
    int seed;
    const char *sandbox_text;
    Switch sandbox_wish;
    bool sandbox; /* plan/trust.h settles "auto" */
    SandboxLimits sandbox_limits;
    bool reach;
    double search; /* the seconds of counting for the workload "auto" */
    CandidateKinds candidates;
    const Node *picks; /* the `workloads` that said "auto", while the library's are still to be picked from; or NULL */
    bool searches;     /* it is for a search of those, or a part of one, so that its hosts need valgrind */
    bool check, ablate, layouts, probes, profile, explain;
    GPtrArray *shares;         /* char: "F in G" */
    const VariantSpec *series; /* that is ablated, or NULL */

    Arena *arena;     /* that owns it */
    GPtrArray *files; /* InputFile: all that the above name */
    GHashTable *workloads_by_name;
    Node *document; /* what it was made from, with absolute paths and the defaults filled in */
} Matrix;

/* The place in `variants` of the baseline, which is the variant that the user listed first. A reference precedes it. */
int matrix_baseline(const Matrix *matrix);

/* For a matrix that is bound from a copy of one with the workload "auto". Its document no longer says that. */
void matrix_keep_picks(Matrix *copy, const Matrix *original);

/* Whether its metric is "instructions", so that its trials are counted, and not timed. */
bool matrix_counts(const Matrix *matrix);

/* Whether it is built from a tree of the matrix's source: PostgreSQL's, or an extension's. */
bool variant_has_tree(const VariantSpec *spec);

/* NULL if it has none of that name. */
const Workload *matrix_workload(const Matrix *matrix, const char *name);

/* Whether some workload is a loop of transactions, and so has clients. */
bool matrix_has_loop(const Matrix *matrix);

/* The most cells that a host can have. Entries of `clients` may come to the same count there. */
int matrix_cells(const Matrix *matrix);

#define COMMITFEST_REMOTE "https://github.com/postgres/postgres-cfbot.git"

/* The usual values (int) of a range, rising, for the caller to free: its ends, and steps of at most four times. */
GArray *range_values(const VariedValues *range);

/* Whether a source is to be fetched, as scheme://host/path and git's user@host:path are. */
bool matrix_is_url(const char *repo);

/* The value with this name, or NULL. */
const char *pairs_get(const GPtrArray *pairs, const char *name);

/* Replaces or adds. The strings must outlive the list. */
void pairs_set(Arena *arena, GPtrArray *pairs, const char *name, const char *value);

/* "a=1 b=2", for the caller to free. */
char *pairs_format(const GPtrArray *pairs, const char *separator);

/* Finds one of the structs above that start with origin and name. NULL if there is none. */
void *named_find(const GPtrArray *list, const char *name);

/* An entry of `clients` on a host with so many hardware threads. 0 if the entry is malformed. */
int clients_resolve(const char *entry, int threads);

/* The numbers (int) of a list such as "0-3,8", rising, for the caller to free. NULL if it is malformed. */
GArray *cpu_list_parse(const char *text);

bool build_uses_meson(const BuildOptions *build);

/* Whether two variants are built in the same way. */
bool build_options_equal(const BuildOptions *a, const BuildOptions *b);

/* Such as "make CFLAGS=-O3 --with-lz4", for the caller to free. */
char *build_options_format(const BuildOptions *build);

/* Whether it runs this built-in script, or with NULL any. */
bool workload_uses(const Workload *workload, const char *builtin);

/* Whether EXPLAIN ANALYZE can show the work that is measured. */
bool workload_has_plans(const Workload *workload);

/* Whether its replica follows the load as it runs. */
bool workload_streams(const Workload *workload);

/* The workload as a variant runs it, with that one's variables. It lives in the arena. */
const Workload *workload_for(Arena *arena, const Workload *workload, const VariantSpec *variant);

/* The value that the matrix gives a setting of this variant's server, before any search; or NULL. */
const char *variant_setting(const Matrix *matrix, const Workload *workload, const VariantSpec *variant,
                            const char *name);

/* The contents of a file of SQL, as text. NULL if it is not text. */
const char *input_text(Arena *arena, const InputFile *file);

/* The InputPart that has this line of a file's text; NULL if the file has no parts. */
const InputPart *input_part(const InputFile *file, int line);

/* The file in which the user wrote this line, which becomes the line there. A line of 0 stays 0. */
const InputFile *input_source(const InputFile *file, int *line);

/* The number that a constant's value stands for, with any unit of size or time multiplied out. */
bool constant_number(const char *value, double *number);

/* Whether two spellings are one value, as 4MB and 4096kB are. */
bool constant_equal(const char *a, const char *b);
