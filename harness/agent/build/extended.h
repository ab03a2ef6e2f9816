/*
 * A prefix that is built already, with extensions. The prefix is only read. The install has the extensions' files and a
 * copy of the prefix's programs, at their usual paths below a folder of its own, and links to all else. PostgreSQL
 * finds its libraries and its share folder from its own path, and so finds these.
 */
#pragma once

#include "harness/agent/session/job.h"

/* Call when the job's result describes the prefix. It then describes the install, or says that source is needed. */
bool extended_build(Job *job, const Confinement *confinement, Fault *fault);
