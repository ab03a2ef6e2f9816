/* Internal: changes as text. What is returned lives in the arena. */
#pragma once

#include "harness/base/arena.h"
#include "stats/interval.h"

/* "+5.8%", or "-" if unknown. */
const char *figure_change(Arena *arena, double change);

/* "+3.1% .. +8.6%" */
const char *figure_interval(Arena *arena, StatsInterval interval);

/* "+5.8% (+3.1% .. +8.6%)" */
const char *figure_both(Arena *arena, StatsInterval interval);

/* For programs: "5.8", or empty if unknown. */
const char *figure_number(Arena *arena, double change);
