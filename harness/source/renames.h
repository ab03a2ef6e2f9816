/* A static function that gets a name which its file did not use is compiled as before. */
#pragma once

#include "harness/source/c_text.h"

/*
 * Gives each such function its old name back in `lines`, which GLib owns. Neither version has comments. `older` and
 * `newer` are all their CFunctions.
 */
void renames_undo(char *const *old_lines, const GPtrArray *older, char **lines, const GPtrArray *newer);
