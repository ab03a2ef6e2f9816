/* What keeps an experiment from showing that its variants are fine, whatever their speed. */
#pragma once

#include "harness/analysis/analysis.h"

/* Fills analysis->gaps, from its comparisons and failures. */
void gaps_find(Analysis *analysis);

/* Whether a gap concerns this variant or its baseline. */
bool gaps_concern(const Analysis *analysis, const Variant *variant);
