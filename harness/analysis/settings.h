/* The settings that a trial's sessions had, as the server told them. Lists live in the arena. */
#pragma once

#include "harness/analysis/trial_index.h"

/* All of them (Pair), with names in lower case. Empty unless the trial asked for them. */
GPtrArray *settings_seen(Arena *arena, const Trial *trial);

/* Those (Pair) that the matrix gave another value. */
GPtrArray *settings_overridden(Arena *arena, const Trial *trial);

/* Those (Pair) that the set-up gave them, by SET, ALTER DATABASE or ALTER ROLE. */
GPtrArray *settings_from_setup(Arena *arena, const Trial *trial);

/* The names (char) of the matrix's custom settings that nothing reads, in any row or variant that has them. */
GPtrArray *settings_unread(Arena *arena, const TrialIndex *index, const Experiment *experiment, GPtrArray *cells);

/* Whether two values are one setting: equal, or one file in the data or install folders of two servers. */
bool settings_agree(const char *a, const char *b);
