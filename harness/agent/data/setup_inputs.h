/* What a workload's set-up reads from the host, so that its data is made again when any of that has changed. */
#pragma once

#include "harness/agent/os/process.h"
#include "harness/agent/os/sha256.h"
#include "harness/protocol/jobs.h"

/*
 * For a data request. The digest covers each file that the set-up names by a plain absolute path, in \i, \copy,
 * COPY, pg_read_file() and the like, and what an included file reads in turn.
 *
 * Where the text does not show what is read (a program's output, a computed path, a foreign table, a Lua script), it
 * covers the request's experiment as well. Such data serves only the experiment that made it.
 *
 * The files' paths are added to `files`.
 */
Digest setup_inputs_digest(const DataRequest *request, Words *files);
