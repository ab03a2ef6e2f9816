/* How much of a host's memory a cell takes. */
#pragma once

#include "harness/model/experiment.h"

/* How many of the cell's servers fit into the machine's memory at once, each with so much data in the page cache. */
int footprint_servers(const Experiment *experiment, const Cell *cell, const GPtrArray *facts, double data_mb);
