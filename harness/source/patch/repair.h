/* Hunks whose white space a mail program or an archive has changed. */
#pragma once

#include "harness/source/patch/search.h"

/* How to compare a section's lines loosely. If any of its tabs survived, indentation still counts. */
LineMatch *repair_match_for(const Section *section);

/*
 * The hunk with its white space restored, given that it matches the file loosely at `at`. NULL if the result does not
 * have the line counts of its header. It lives in the arena, and points into the file.
 */
Hunk *repair_hunk(Arena *arena, const Hunk *hunk, const GArray *lines, int at);
