/* What went into a build. From this the client tells whether a patch's lines were compiled. */
#pragma once

#include "harness/agent/build/build.h"

#define MOST_CONTENTS ((size_t)1 << 20)

/* Sets the result's `macros` and `objects`. It needs its `pg_config`. */
bool contents_describe(const Build *build, Fault *fault);
