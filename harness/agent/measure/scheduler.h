/*
 * Gives the sides their turns, so that all meet the same host. A lone side has one long turn. The scheduler alone keeps
 * the rule that nothing of a side goes on outside its turns.
 */
#pragma once

#include "harness/agent/work/work.h"

/* Plays a phase on the sides that are not closed. It sets the phase's `alone`. False if the host is at fault. */
bool scheduler_play(Side *sides, size_t count, Phase phase, Fault *fault);

/* Ends a side's work, and closes it. */
bool scheduler_close(Side *side, Fault *fault);
