/* What keeps an experiment from showing that its variants are fine, whatever their speed. */
#pragma once

#include "harness/analysis/analysis.h"

/* Takes from the comparisons each verdict that their figures would give, but that would mislead. */
void gaps_withhold_verdicts(Analysis *analysis);

/* Why the row may not have some verdicts, as a clause; or NULL. */
const char *gaps_why_withheld(const Analysis *analysis, const Comparison *row);

/* Whether the row is unclear, and has too few runs to rule out even a large loss. */
bool gaps_too_few_runs(const Analysis *analysis, const Comparison *row);

/* Fills analysis->gaps, from its comparisons and failures. */
void gaps_find(Analysis *analysis);

/* Whether a gap concerns this variant or its baseline. Too few runs are none here: they only widen the intervals. */
bool gaps_concern(const Analysis *analysis, const Variant *variant);
