/* What a machine must have, checked by its facts before the first build. */
#pragma once

#include "harness/base/error.h"
#include "harness/model/experiment.h"

/* What every build needs; ends with a NULL. */
extern const char *const build_tools[];

/* The command that installs those of these programs that the machine lacks, for the caller to free; NULL if none. */
char *preflight_install_line(const GPtrArray *facts, const char *const *tools, GPtrArray *missing);

/* Programs, CPUs and NUMA nodes. */
bool preflight_matrix(const Matrix *matrix, const GPtrArray *facts, GError **error);

/* Open files and connections, for a host's cells. */
bool preflight_cells(const Experiment *experiment, const GPtrArray *cells, const GPtrArray *facts, GError **error);

/* In bytes, and rather too low than too high. */
double preflight_disk_needed(const GPtrArray *cells);
bool preflight_disk(const GPtrArray *facts, double needed, double cached, GError **error);
