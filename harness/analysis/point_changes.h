/* A search's points in one cell alone. The tuner looks only at the mean of a host's cells. */
#pragma once

#include "harness/model/experiment.h"

/*
 * For each point, the logarithm of the experiment's metric, with the drift between blocks taken out; NAN if it was not
 * measured. Only their differences mean anything.
 */
double *point_changes(Arena *arena, const Experiment *experiment, const Cell *cell);
