/*
 * The build job. A build is keyed by its source tree's id, its options, its compiler, its libraries and where
 * they are found, and the realm of its sandbox.
 */
#include "harness/agent/build/build.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "harness/agent/build/compile.h"
#include "harness/agent/build/confine.h"
#include "harness/agent/build/extended.h"
#include "harness/agent/build/install.h"
#include "harness/agent/build/prefix.h"
#include "harness/agent/session/cache.h"

/* What make, the shell and pg_regress all take as it stands. */
#define PLAIN_CHARACTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789/._+-@"

static Sha256 hash_options(const Build *build)
{
    const BuildRequest *request = build->request;
    Sha256 options = sha256_start();

    sha256_add_text(&options, build->tree.meson ? "meson" : "make");
    sha256_add_text(&options, build->job->options.sandboxed ? request->realm : "(none)");
    sha256_add_text(&options, build->cc);
    sha256_add_text(&options, build->compiler.text);
    sha256_add_text(&options, request->cflags ? request->cflags : "(default)");
    sha256_add_text(&options, request->libraries ? request->libraries : "(none)");
    for (size_t i = 0; i < request->options.count; i++)
        sha256_add_text(&options, request->options.items[i]);
    for (const char *const *name = ARGV("CPATH", "LIBRARY_PATH", "PKG_CONFIG_PATH"); *name; name++) {
        const char *value = getenv(*name);

        sha256_add_text(&options, value ? value : "");
    }
    return options;
}

static void choose_paths(Build *build)
{
    const BuildRequest *request = build->request;
    const Job *job = build->job;
    Sha256 options = hash_options(build), whole = options;
    Digest tree = sha256_finish(&options);

    sha256_add_text(&whole, request->tree);
    if (request->check)
        sha256_add_text(&whole, "check");
    if (request->layout != LAYOUT_NONE)
        sha256_add_text(&whole, "objects and gaps");
    for (size_t i = 0; i < request->extensions.count; i++)
        sha256_add_text(&whole, request->extensions.items[i]);
    if (request->salt)
        sha256_add_text(&whole, request->salt);
    if (request->coverage)
        sha256_add_text(&whole, "coverage");
    build->key = sha256_finish(&whole);
    build->key.hex[20] = tree.hex[12] = '\0';
    /* PostgreSQL's tests pass their own path through make and a shell, so they need a plain one. */
    build->tree.folder = request->check && !job->options.sandboxed && job->work[strspn(job->work, PLAIN_CHARACTERS)]
                             ? path_format("%s/tree", job->scratch.text)
                             : cache_use(job->work, "trees", tree.hex);
    build->install = cache_use(job->work, "installs", build->key.hex);
    build->log = path_format("%s/logs/build-%s.log", job->work, build->key.hex);
}

/* Whether the host has a tree that was built with these options. */
static bool is_warm(const Build *build)
{
    return file_exists(JOIN(build->tree.folder.text, build->job->options.sandboxed ? "installed" : FILE_LIST_NAME));
}

/* Says which archives the client must send before it asks again. */
static bool lacks_source(const Build *build)
{
    bool need_base = !source_has_base(build->job) && !build->request->base_blob;

    if (!need_base && build->request->overlay_blob)
        return false;
    *build->result = (BuildResult){.status = BUILT_NEEDS_SOURCE, .need_base = need_base, .warm = is_warm(build)};
    return true;
}

static bool check_sandbox(Job *job, const Confinement *sandbox, Fault *fault)
{
    Path log = path_format("%s/tmp/sandbox.log", job->work);

    unlink(log.text);
    if (sandbox->as_agent || process_run(sandbox, &(Command){.argv = ARGV("true"), .out = log.text}, 60) == 0)
        return true;
    return fault_set_code(fault, FAULT_HOPELESS, "the sandbox does not work on this host: %s\n" PROTOCOL_SANDBOX_HINTS,
                          file_first_line(log.text).text);
}

static bool build_source(Job *job, const Confinement *confinement, Fault *fault)
{
    Build build = build_new(job);
    const BuildRequest *request = build.request;

    if (!job_check_id(request->tree, "tree", fault) || !job_check_id(request->base, "base", fault) ||
        (job->options.sandboxed && !job_check_id(request->realm, "realm", fault)))
        return false;
    build.compiler = process_first_line(confinement, ARGV(build.cc, "--version"));
    choose_paths(&build);
    if (install_is_cached(&build) || lacks_source(&build))
        return true;
    bool ok = (job->options.sandboxed ? confine_build : compile_build)(&build, fault) &&
              (build.result->status == BUILT_FAILED || install_finish(&build, fault));

    build.result->log = job_keep(job, build.log.text);
    return ok;
}

static bool answer_inquiry(Job *job, const Confinement *confinement, Texts inquiry, Fault *fault)
{
    BuildResult *result = job->result;
    Buffer answer = {0};
    Words argv = {0};

    words_add_texts(&argv, inquiry, NULL);
    bool ok = process_capture(confinement, (const char *const *)argv.items, &answer) ||
              fault_set(fault, "could not find out which libraries the host has");

    result->answer = job_keep(job, buffer_text(&answer));
    buffer_clear(&answer);
    words_clear(&argv);
    return ok;
}

static bool serve_request(Job *job, Confinement *confinement, Fault *fault)
{
    const BuildRequest *request = job->request;
    BuildResult *result = job->result;

    if (request->installed)
        return prefix_adopt(job, confinement, request->installed, fault) &&
               (!request->extensions.count || !result->key || extended_build(job, confinement, fault));
    if (request->inquiry.count)
        return answer_inquiry(job, confinement, request->inquiry, fault);
    bool ok = build_source(job, confinement, fault);

    if (!request->contents)
        result->macros = result->objects = NULL;
    return ok;
}

bool job_build(Job *job, Fault *fault)
{
    Confinement confinement = job_confinement(job, 0);
    bool ok = check_sandbox(job, &confinement, fault) && serve_request(job, &confinement, fault);

    sandbox_clear(&confinement);
    return ok;
}
