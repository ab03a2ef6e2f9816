/* Flame graphs as SVG, with no script: a frame's figures are in its tooltip. */
#pragma once

#include "harness/analysis/analysis.h"
#include "harness/base/error.h"

typedef struct {
    const char *title;
    const Profile *profile;
    const Profile *baseline; /* unless it is NULL, frames are coloured by how their own share changed */
} Flame;

/* The `draw` function of a Figure whose subject is a Flame. */
char *flame_draw(const void *subject, int width, bool file);

/* As a file, for the caller to free. */
char *flame_svg(const char *title, const Profile *profile, const Profile *baseline);

/* In the analysis' arena. The baseline may be NULL. */
const char *flame_title(const Analysis *analysis, const Profile *profile, const Profile *baseline);

/*
 * For each profile of the cell, or with NULL of any: its folded stacks, its graph, and its difference from the
 * baseline's. Counts the files.
 */
bool flame_write_all(const Analysis *analysis, const Cell *cell, const char *folder, int *count, GError **error);

/* The same for the baseline's and a variant's counted trial, with their call graphs for KCachegrind. */
bool flame_write_counts(const Analysis *analysis, const Trial *const *trials, const char *folder, int *count,
                        GError **error);
