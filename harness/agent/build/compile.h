/* From a build's source to its products, in a warm tree. */
#pragma once

#include "harness/agent/build/build.h"

/*
 * Compiles, checks, and gathers the products for install_finish(). The job's result gets the status, which may be
 * "failed". It runs the source's own code with the agent's rights, so for a sandboxed job only confine.h calls it.
 */
bool compile_build(Build *build, Fault *fault);

/* From the log: the first line that names an error, with the two after it; failing that, or after a hang, the last. */
void compile_add_first_error(const Build *build);
