/* Reads the figures that the probes' queries print, as words such as wal=1234. */
#pragma once

#include "harness/model/experiment.h"

/* Adds each word NAME=NUMBER of the text to the probe of that name. */
void counts_add(Trial *counts, const char *text);

/* A trial that has only those probes. It lives in the arena. */
Trial counts_read(Arena *arena, const char *text);

/* Gives the trial a probe for each wait event in what the sampler has printed. Returns the sums of all its words. */
Trial counts_add_waits(Arena *arena, Trial *trial, const char *text);
