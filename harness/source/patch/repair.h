/* Hunks whose white space a mail program or an archive has changed. */
#pragma once

#include "harness/source/patch/search.h"

/* How to compare a section's lines loosely. If any of its tabs survived, indentation still counts. */
LineMatch *repair_match_for(const Section *section);

/*
 * The hunk as it must have been, given that it matches the file's lines loosely at `at`. NULL if its header's counts
 * deny that. It lives in the arena, and points into the file.
 */
Hunk *repair_hunk(Arena *arena, const Hunk *hunk, const GArray *lines, int at);
