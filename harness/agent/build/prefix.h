/* Prefixes that are already built. */
#pragma once

#include "harness/agent/session/job.h"

/* The build job for one: makes its entry in `installs`, and describes it as a build. */
bool prefix_adopt(Job *job, Confinement *confinement, const char *prefix, Fault *fault);

/* False if an entry of `installs` stands for a prefix whose programs or libraries have changed since. */
bool prefix_is_unchanged(const char *install);

/* Gives an install links to these folders of the prefix, and notes the prefix's state there. */
bool prefix_link(const char *prefix, const char *const *folders, const char *install, Fault *fault);
