/* How a workload runs on a machine: its cells, its CPUs and its scripts. A list of words (char) lives in the arena. */
#pragma once

#include "harness/load/driver.h"

/* Adds a host's cells. Entries of `clients` that come to the same count give one cell. */
void load_add_cells(Experiment *experiment, const Machine *machine);

/* The hardware threads that a program may use; either list may be NULL. 0 if the machine lacks one that is listed. */
int load_threads(const GPtrArray *facts, const char *cpus, const char *nodes);

/* taskset or numactl with its arguments, or nothing. */
GPtrArray *load_prefix(Arena *arena, const char *cpus, const char *nodes);

/* The scripts (InputFile) that a trial needs, the background's last. */
GPtrArray *load_scripts(Arena *arena, const Workload *workload);

/* The rows (InputFile) that the agent sends for the workload's COPY FROM STDIN. */
GPtrArray *load_copied_rows(Arena *arena, const Workload *workload);

/* The size of a cell's cluster in megabytes, without what a set-up adds. */
double load_data_mb(const Workload *workload, const Cell *cell);

/* Why the driver must time the workload itself, so that it takes no turns, as a clause. NULL if it need not. */
const char *load_why_self_timed(const Workload *workload);

/* Why its clients cannot be shared out among drivers that each keep to one CPU, as a clause; or NULL. */
const char *load_why_not_colocated(const Workload *workload);

/* Whether one of the workload's scripts has a line that matches a regular expression. */
bool load_scripts_match(const Workload *workload, const char *pattern);

/* The same, in any case, for its set-up, its statement and its command. */
bool load_sql_matches(const Workload *workload, const char *pattern);

/* Whether its SQL names a custom setting, or its work could load a library that has it. */
bool load_may_read_setting(const Workload *workload, const char *name);

/* Whether a trial's mean latency has only the digits that pgbench prints. */
bool load_latency_is_rounded(const Trial *trial);
