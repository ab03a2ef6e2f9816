/* Whether a build is optimised, and whether it has assertions. `build` is NULL for one that has not been made. */
#pragma once

#include "harness/model/experiment.h"

/* The compiler's flag that is in force, such as "-O2", or "-O0" if there is none. It lives in the arena. */
const char *build_level(Arena *arena, const BuildOptions *options, const Build *build);

bool build_is_optimised(const BuildOptions *options, const Build *build);
bool build_has_assertions(const BuildOptions *options, const Build *build);
