/*
 * The C library's string functions take a longer way for a string near a page's end. Any change to a build moves its
 * strings, so their counts can differ where the code does the same.
 */
#pragma once

#include "harness/analysis/comparison.h"

/* Whether a row of instructions has changed by a little, and would be inside the margin without those functions. */
bool addresses_may_explain(const Experiment *experiment, const Comparison *row);
