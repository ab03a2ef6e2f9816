/* What the commands that run unattended share: a budget of time, and a timer. */
#pragma once

#include "harness/cli/command.h"

/* Checks --budget and --at. `seconds` is 0 without a budget. */
bool schedule_check(const Call *call, double *seconds, GError **error);

/* Does what --timer asks, for this command line with these arguments (char), which must hold in any folder. */
bool schedule_write(const Call *call, const GPtrArray *arguments, GError **error);
