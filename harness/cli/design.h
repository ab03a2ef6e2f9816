/* From a command line to a Design, which lives in the call's arena. */
#pragma once

#include "harness/cli/command.h"
#include "harness/model/experiment.h"

/* From the arguments as a series of patches, or from --commitfest. */
Design *design_comparison(const Call *call, GError **error);

/* From a matrix file, with the flags laid over it. KIND_ANY is KIND_TUNE if it has a grid, or else KIND_RUN. */
Design *design_from_file(const Call *call, const char *path, ExperimentKind kind, GError **error);

/* The first variant of --matrix, or else --repo, against itself, on the host that the first argument names. */
Design *design_calibration(const Call *call, GError **error);

/* What a sweep of the commitfest does to each entry: from --matrix, if it is given, and the flags. */
Design *design_sweep(const Call *call, GError **error);

/* The host that the first argument names, by its address or from --matrix. Without one, the local host. */
const Host *design_host(const Call *call, GError **error);

/* Prints the plan of a design, which may be NULL after an error. */
bool design_preview(Call *call, const Design *design, GError **error);

/* Writes its matrix to the file that --write-matrix names. */
bool design_write_matrix(Call *call, const Design *design, GError **error);

/* Lets --repo, if it is given, say where a stored experiment's source is now. */
void design_move_source(const Call *call, const Experiment *experiment);

/* "tune" without a matrix. */
Design *design_tuning(const Call *call, GError **error);
