/*
 * Servers whose code lies at other addresses, by a seed. An install that is made for this keeps, in `objects`, the
 * server's object files and the command that links them, so that any variant can be linked again without its build
 * tree.
 *
 * A padded server has its object files in their usual order, with gaps between some. That moves the code against cache
 * lines and branch predictors as an unrelated edit would, and keeps neighbours together. A shuffled server has them in
 * random order, which makes it about 5% slower.
 */
#pragma once

#include "harness/agent/os/process.h"

/* Brings `objects` up to date with a build tree's products. `cc` compiles the gaps. */
bool layout_keep(const char *tree, bool meson, const char *cc, const char *install, Fault *fault);

/* Links a shuffled server as `to`, with mold or else lld. False: see the log. */
bool layout_link_shuffled(const Confinement *confinement, const char *install, long long seed, const char *to,
                          const char *log);

/* Starts to link a padded server as `to`, with the build's own linker and no debug data. It leads a process group.
 * Returns -1 if it cannot. */
pid_t layout_start_padded(const Confinement *confinement, const char *install, long long seed, const char *to,
                          const char *log);
