/* Flame graphs as SVG, with no script: a frame's figures are in its tooltip. */
#pragma once

#include "harness/analysis/analysis.h"
#include "harness/base/error.h"

/* With a baseline, frames are coloured by how their own share changed. For the caller to free. */
char *flame_svg(const char *title, const Profile *profile, const Profile *baseline);

/* For each profile its folded stacks, its graph, and its difference from the baseline's. Counts the files. */
bool flame_write_all(const Analysis *analysis, const char *folder, int *count, GError **error);
