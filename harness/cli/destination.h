/* Where a command writes: --output, --plots, --flamegraphs and --dashboard. */
#pragma once

#include "harness/cli/command.h"

/* --output, or NULL for standard output. */
const char *destination_file(const Call *call);

/*
 * Before any work: refuses what cannot be written, and what would replace a database. From then on, reading a file
 * that is --output fails, and so does writing one that was read.
 */
bool destination_check(const Call *call, GError **error);
