/* What build.c, install.c and confine.c share. */
#pragma once

#include "harness/agent/os/platform.h"

#include "harness/agent/build/tree.h"
#include "harness/agent/os/sha256.h"

/* It is the same on every host and never exists, so equal source gives equal binaries. PostgreSQL finds its files from
 * its own path. */
#define BUILD_PREFIX "/nonexistent/pgsql"

typedef struct {
    Job *job;
    const char *cc;
    bool layouts;
    Path compiler, install, log;
    SourceFiles source;
    Tree tree;
    Path previous; /* the install that the tree's products last gave; empty if there is none */
    Digest key;
    Words env;
    const char *failed_step; /* set when the variant, and not the host, is at fault */

    Words sandbox;     /* empty if there is none */
    Path warm_tree;    /* if `tree` is only a copy of it; otherwise empty */
    long long free_mb; /* before that copy was made */
} Build;

/* Runs a command in the source. If it fails, the step is the failed one. */
bool build_step(Build *build, const char *step, const char *const *argv);

/* Puts the products into the cache, and describes them in the job's result. Files that are as before are shared. */
bool build_install(Build *build, bool only_server, Fault *fault);

/* Whether an entry of `installs` is as it was made. If so, `info` gets its description. */
bool install_is_whole(const char *install, Message *info);

/* Makes the sandbox, if the job has one, and for a stranger's source a copy of the tree. */
bool confine_begin(Build *build, Fault *fault);

/* Call after each step, so that no link of its making leads the agent out of the sandbox. */
bool confine_tidy(const Build *build, Fault *fault);

/* Removes that copy. */
bool confine_end(Build *build, Fault *fault);

/* Call after a failure. Whether the disk was full through this build alone, whose files are then gone. */
bool confine_filled_disk(Build *build);
