/* Sides whose figures do not depend on a quiet host play at the same time, each in a process of its own. */
#pragma once

#include "harness/agent/measure/side.h"

/* Calls `play` for each side in a child process, with so many running at most. It copies each side's result back. */
bool parallel_play(Side *sides, size_t count, size_t at_once, bool (*play)(Side *side, void *context, Fault *fault),
                   void *context, Fault *fault);
