/* Turns a design whose workloads are "auto" into one that times what a search has found. */
#pragma once

#include "harness/runner/launch.h"

/*
 * Sets the design's findings. If they leave nothing to time, its matrix stays as it is, with its `picks`. Returns what
 * reach_find() does. Unless the matrix `searches`, it only finds out which lines run.
 */
GPtrArray *search_choose(const Workspace *workspace, Design *design, GError **error);
