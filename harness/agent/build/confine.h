/*
 * A build in a sandbox. All of compile.h runs inside, as an errand, in a work folder that is in the sandbox's memory.
 * Only the products and the end of the log come out.
 *
 * A realm has a warm tree for each set of options, and a ccache. A request with `keeps` is for the realm's own source,
 * and may write to both. Any other source is built in a copy of the tree, and only reads ccache. The agent outside
 * never reads either.
 */
#pragma once

#include "harness/agent/build/build.h"

/* As compile_build(). */
bool confine_build(Build *build, Fault *fault);

/* Inside: the errand "build". Its argument is the file that has the request. */
int confine_main(char **argv);
