/*
 * Counts the lines that a coverage build runs between two moments, so that start-up and all that is not timed stay out.
 * The server must have pgjoust's handler for two signals: SIGRTMIN clears a process's counts, and the next writes them.
 * Both functions do nothing unless the request has "coverage", the key under which the counts are cached.
 */
#pragma once

#include "harness/agent/measure/instance.h"

void coverage_begin(const Instance *instance);

void coverage_end(const Instance *instance, double seconds);
