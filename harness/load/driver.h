/*
 * The programs that put load on a server. Each has a file of its own, and a row in driver.c.
 * A list of words (char) lives in the arena that is passed.
 */
#pragma once

#include "harness/base/error.h"
#include "harness/model/experiment.h"
#include "harness/protocol/jobs.h"

/* The driver runs until the agent ends it, and logs each transaction as agent/work/tally.h describes. */
#define LOAD_ENDLESS (-1)

/* One run of a driver. */
typedef struct {
    const Workload *workload;
    const Cell *cell;
    int seconds;      /* or LOAD_ENDLESS; with 0 the length is left out */
    int seed;         /* -1 for none */
    bool log;         /* a sample of the transactions, for percentiles */
    bool for_agent;   /* scripts have the names that the agent gives them, and not their own */
    int number;       /* among the drivers that share a server's clients */
    int transactions; /* of a loop whose instructions are counted; otherwise 0 */
    bool traced;      /* statements run under EXPLAIN ANALYZE */
    bool bare;        /* nothing is asked about the work, since each query takes long under callgrind */
} Load;

/* What a driver prints at its end. A figure that it does not give is NAN, and such a count is 0. */
typedef struct {
    double tps;          /* without the time to connect, where both are given */
    double latency, p95; /* in milliseconds */
    gint64 transactions, failed, retried;
    gint64 retries;       /* of all the retried transactions together */
    double connect_share; /* the part of the duration that went to connecting */
} LoadSummary;

struct Actions;

/* One that has no `arguments` runs no loop of transactions, and is timed by its executions. */
typedef struct Driver {
    const char *name;       /* of the program, and except for pgbench the workload's key that chooses it */
    const char *tool;       /* what the host must have installed, or NULL */
    bool thread_per_client; /* so a workload's "threads" do not apply */
    bool lacks[N_METRICS];  /* the metrics that it cannot give */
    bool ends_on_alarm;     /* an endless run ends cleanly on SIGALRM; otherwise once there is a file named "stop" */

    /* Refuses what a workload asks for and the driver cannot do. May be NULL. */
    bool (*check)(const Workload *workload, GError **error);

    /* The scale of pgbench's tables, or 0 for none. NULL if the driver takes no scale. */
    int (*scale)(const Workload *workload, int most_clients);

    /* The size of its own tables with their indexes, in megabytes. */
    double (*tables_mb)(const Workload *workload, const Cell *cell);

    /* The arguments with which it makes its own tables. May be NULL. */
    GPtrArray *(*setup_arguments)(Arena *arena, const Workload *workload);

    GPtrArray *(*arguments)(Arena *arena, const Load *load);

    /* Adds the actions that do a fixed amount of its work to this list; see action.h. May be NULL. */
    void (*add_work)(const struct Actions *actions, const Load *load, ActionList list);

    /* The text of one more script, after the workload's own, that an endless run needs. May be NULL. */
    const char *(*endless_script)(Arena *arena, const Workload *workload);

    /* False unless the output is that of exactly one run, which was not aborted and had a good transaction. */
    bool (*parse)(const char *output, LoadSummary *summary);

    /* A regular expression for a line of progress. Its groups are the second, the tps and perhaps the mean latency. */
    const char *progress;
} Driver;

/* The default, which also runs every workload's background sessions. */
extern const Driver pgbench_driver;

/* All of them, until a NULL. */
extern const Driver *const drivers[];

/* Empty if the workload has no background sessions. */
GPtrArray *pgbench_background_arguments(Arena *arena, const Load *load);

/* The lines of progress (ProgressPoint) in a driver's output. */
GPtrArray *driver_progress(Arena *arena, const Driver *driver, const char *output);

/* The rest is for the drivers' own files. */

/* For a driver that has pgbench's tables only if the workload gives a scale. */
int driver_given_scale(const Workload *workload, int most_clients);
double pgbench_tables_mb(const Workload *workload, const Cell *cell);

/* A command line that is being put together. */
typedef struct {
    Arena *arena;
    GPtrArray *list;
} Words;

void words_add(Words *words, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* A group of a regular expression, for a number as the C locale prints it. */
#define NUMBER "(\\d{1,15}(?:\\.\\d+)?)"

/* A driver's output that is being read. */
typedef struct {
    const char *text;
    bool repeated; /* a line that a run prints once was there twice */
} DriverOutput;

/* The NUMBER in the line that matches the pattern, or `fallback` if there is no such line. */
double driver_figure(DriverOutput *output, const char *pattern, double fallback);

bool driver_says(const DriverOutput *output, const char *pattern);
