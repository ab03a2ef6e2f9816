/* The candidates that lie near one. Each function adds Candidates to a list. */
#pragma once

#include "harness/search/shape.h"

/* Each other choice of each variable that it uses, one at a time. Optional parts stay. */
void vary_choices(Arena *arena, const Candidate *candidate, GPtrArray *out);

/* For each number that it uses: the least, a large one, and each of these values (int), which may be NULL. */
void vary_numbers(Arena *arena, const Candidate *candidate, const GArray *values, GPtrArray *out);

/* With each number at a quarter. If the candidate ran out of time, this one may give a figure. */
Candidate *vary_smaller(Arena *arena, const Candidate *candidate);
