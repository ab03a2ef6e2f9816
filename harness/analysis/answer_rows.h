/* Finds what to show of two results that differ. */
#pragma once

#include "harness/analysis/answer_rules.h"

/* Fills in the Difference's counts, texts and `from_row`. With `in_step`, rows are matched only by their places.
 */
void answer_rows_show(Arena *arena, const AnswerFinding *finding, bool in_step, Difference *difference);
