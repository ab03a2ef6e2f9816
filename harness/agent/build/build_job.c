/*
 * The build job. A build is keyed by its source tree's id, its options, its compiler, where that finds libraries, and
 * the realm of its sandbox.
 */
#include "harness/agent/build/build.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "harness/agent/build/compile.h"
#include "harness/agent/build/confine.h"
#include "harness/agent/build/install.h"
#include "harness/agent/build/prefix.h"
#include "harness/agent/session/cache.h"

/* What make, the shell and pg_regress all take as it stands. */
#define PLAIN_CHARACTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789/._+-@"

static Sha256 hash_options(const Build *build)
{
    const Message *request = build->job->request;
    Sha256 options = sha256_start();

    sha256_add_text(&options, build->tree.meson ? "meson" : "make");
    sha256_add_text(&options, message_get(request, "sandbox", "(none)"));
    sha256_add_text(&options, build->cc);
    sha256_add_text(&options, build->compiler.text);
    sha256_add_text(&options, message_get(request, "cflags", "(default)"));
    for (const Field *field = NULL; (field = message_find(request, "option", field));)
        sha256_add_text(&options, field->value.data);
    for (const char *const *name = ARGV("CPATH", "LIBRARY_PATH", "PKG_CONFIG_PATH"); *name; name++) {
        const char *value = getenv(*name);

        sha256_add_text(&options, value ? value : "");
    }
    return options;
}

static void choose_paths(Build *build, const char *source_tree)
{
    const Job *job = build->job;
    Sha256 options = hash_options(build), whole = options;
    Digest tree = sha256_finish(&options);

    sha256_add_text(&whole, source_tree);
    if (build->checked)
        sha256_add_text(&whole, "check");
    if (build->layouts)
        sha256_add_text(&whole, "objects and gaps");
    for (const Field *field = NULL; (field = message_find(job->request, "extension", field));)
        sha256_add_text(&whole, field->value.data);
    /* A build that must not come from the cache, and one that keeps what gcov needs. */
    for (const char *const *name = ARGV("salt", "coverage"); *name; name++) {
        if (message_find(job->request, *name, NULL))
            sha256_add_text(&whole, message_get(job->request, *name, ""));
    }
    build->key = sha256_finish(&whole);
    build->key.hex[20] = tree.hex[12] = '\0';
    /* PostgreSQL's tests pass their own path through make and a shell, so they need a plain one. */
    build->tree.folder = build->checked && !job_is_sandboxed(job) && job->work[strspn(job->work, PLAIN_CHARACTERS)]
                             ? path_format("%s/tree", job->scratch.text)
                             : cache_use(job->work, "trees", tree.hex);
    build->install = cache_use(job->work, "installs", build->key.hex);
    build->log = path_format("%s/logs/build-%s.log", job->work, build->key.hex);
}

/* Whether the host has a tree that was built with these options. */
static bool is_warm(const Build *build)
{
    return file_exists(JOIN(build->tree.folder.text, job_is_sandboxed(build->job) ? "installed" : FILE_LIST_NAME));
}

/* Says which archives the client must send before it asks again. */
static bool lacks_source(const Build *build)
{
    Job *job = build->job;

    if (!source_has_base(job) && !message_find(job->request, "base_blob", NULL))
        message_add(&job->result, "need_base", "1");
    else if (message_find(job->request, "overlay_blob", NULL))
        return false;
    message_add(&job->result, "status", "needs-source");
    message_add_int(&job->result, "warm", is_warm(build));
    return true;
}

static bool check_sandbox(Job *job, const Confinement *sandbox, Fault *fault)
{
    Path log = path_format("%s/tmp/sandbox.log", job->work);

    unlink(log.text);
    if (sandbox->as_agent || process_run(sandbox, &(Command){.argv = ARGV("true"), .out = log.text}, 60) == 0)
        return true;
    job->hopeless = true;
    return fault_set(fault, "the sandbox does not work on this host: %s\n" PROTOCOL_SANDBOX_HINTS,
                     file_first_line(log.text).text);
}

static bool build_source(Job *job, const Confinement *confinement, Fault *fault)
{
    const char *tree = job_id_field(job, "tree", fault);
    Build build = build_new(job);

    if (!tree || !job_id_field(job, "base", fault))
        return false;
    build.compiler = process_first_line(confinement, ARGV(build.cc, "--version"));
    choose_paths(&build, tree);
    if (install_is_whole(build.install.text, &job->result)) {
        message_add(&job->result, "status", "cached");
        return true;
    }
    if (lacks_source(&build))
        return true;
    bool ok = (job_is_sandboxed(job) ? confine_build : compile_build)(&build, fault) &&
              (build_has_failed(&build) || install_finish(&build, fault));

    message_add(&job->result, "log", build.log.text);
    message_clear(&build.rest);
    return ok;
}

bool job_build(Job *job, Fault *fault)
{
    const char *installed = message_get(job->request, "installed", NULL);
    Confinement confinement = job_confinement(job);
    bool ok = check_sandbox(job, &confinement, fault) &&
              (installed ? prefix_adopt(job, &confinement, installed, fault) : build_source(job, &confinement, fault));

    sandbox_clear(&confinement);
    return ok;
}
