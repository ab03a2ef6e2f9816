/* A change and its interval as text: as percentages, or with `ratio` as 1.058. What is not known is "-". */
#pragma once

#include "harness/base/arena.h"
#include "harness/base/units.h"
#include "stats/interval.h"

/* "+5.8%" */
Label change_text(double change, bool ratio);

/* "+3.1% .. +8.6%" */
const char *change_bounds(Arena *arena, StatsInterval interval, bool ratio);

/* "+5.8% (+3.1% .. +8.6%)" */
const char *change_with_bounds(Arena *arena, StatsInterval interval, bool ratio);

/* For programs, in percent: "5.800", or empty if it is not known. */
Label change_number(double change);
