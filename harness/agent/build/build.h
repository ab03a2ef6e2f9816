/* One build, as the parts of the build job share it. */
#pragma once

#include "harness/agent/os/platform.h"

#include "harness/agent/build/tree.h"
#include "harness/agent/os/sha256.h"

/* It is the same on every host and never exists, so equal source gives equal binaries. PostgreSQL finds its files from
 * its own path. */
#define BUILD_PREFIX "/nonexistent/pgsql"

/* The name of the tree's folder inside a sandbox. */
#define BUILD_INNER_TREE "tree"

typedef struct {
    Job *job;
    const BuildRequest *request;
    BuildResult *result; /* has `pg_config`, and perhaps `rest_sha256`, once the products are gathered */
    const char *cc;
    Path compiler, install, log;
    SourceFiles source;
    Tree tree;
    Path previous;    /* the install that the tree's products last gave; empty if there is none */
    bool only_server; /* the products are those of `previous`, with a new server */
    Digest key;
    Words env;
    const char *failed_step; /* set when the variant, and not the host, is at fault */
} Build;

/* With what the request says. The caller sets the key and the paths. */
Build build_new(Job *job);

/* Runs a command in the source. If it fails, the step is the failed one. */
bool build_step(Build *build, const char *step, const char *const *argv);

/* Sets `previous` from the tree's record, and records that the tree's products gave this build. */
void build_find_previous(Build *build);
bool build_record_install(const Build *build, Fault *fault);

/* Makes a failure of the variant the job's result. */
void build_fail(const Build *build, const char *step, const char *cause);
