/* A static function that gets a name which its file did not use is compiled as before. */
#pragma once

#include "harness/source/changed.h"

/* Gives each such function its old name back, in the newer version's lines. Both must still have all their functions.
 */
void renames_undo(const ChangedFile *older, ChangedFile *newer);
