/*
 * A build in a sandbox. The base, which is the user's own, is built in the warm tree and fills ccache. Any other source
 * is built in a copy of that tree, which is then thrown away, and can only read ccache.
 */
#include "harness/agent/build/build.h"

#include <string.h>

#include "harness/agent/os/sandbox.h"
#include "harness/agent/session/cache.h"

#define COPY_SECONDS 3600

/* No honest build needs so much. */
#define AMPLE_MB 2048

/* It keeps the tree's name, by which the counts of a coverage build are traced to their files. */
static bool copy_tree(Build *build, Fault *fault)
{
    Path copies = path_format("%s/tmp/trees", build->job->work);

    build->warm_tree = build->tree.folder;
    build->tree.folder = path_format("%s/%s", copies.text, path_name(build->warm_tree.text));
    job_note(build->job, "copy");
    if (!folder_make_empty(copies.text, fault))
        return false;
    build->free_mb = folder_free_mb(copies.text);
    return !file_exists(build->warm_tree.text) ||
           process_run(&(Command){.argv = ARGV("cp", "-a", build->warm_tree.text, copies.text)}, COPY_SECONDS) == 0 ||
           fault_set(fault, "could not copy %s%s", build->warm_tree.text,
                     cache_disk_is_full(copies.text) ? ": the disk is full" : "");
}

bool confine_begin(Build *build, Fault *fault)
{
    Job *job = build->job;
    bool trusted = strcmp(message_get(job->request, "sandbox", ""), "trusted") == 0;
    Path ccache = cache_use(job->work, "ccache", "objects"), destination = path_format("%s/tmp/destination", job->work);

    if (!job_is_sandboxed(job))
        return true;
    job->hopeless = !sandbox_works(build->log.text, fault);
    if (job->hopeless || (!trusted && !copy_tree(build, fault)))
        return false;
    build->sandbox = sandbox_new();
    sandbox_show(&build->sandbox, job->scratch.text);
    sandbox_show(&build->sandbox, JOIN(job->work, "tmp/install"));
    sandbox_lend(&build->sandbox, destination.text, destination.text);
    /* The tree's links and makefiles have the path at which it was first built. */
    for (const char *const *part = ARGV("src", "build"); *part; part++) {
        sandbox_lend(&build->sandbox, JOIN(build->tree.folder.text, *part), JOIN(build->tree.folder.text, *part));
        if (!trusted)
            sandbox_lend(&build->sandbox, JOIN(build->tree.folder.text, *part), JOIN(build->warm_tree.text, *part));
    }
    if (trusted) {
        sandbox_lend(&build->sandbox, ccache.text, ccache.text);
        return true;
    }
    sandbox_show(&build->sandbox, ccache.text);
    for (const char *const *variable = ARGV("CCACHE_READONLY=1", "CCACHE_NOSTATS=1", "CCACHE_TEMPDIR=/tmp"); *variable;
         variable++)
        words_add(&build->env, *variable);
    return true;
}

bool confine_tidy(const Build *build, Fault *fault)
{
    return !build->warm_tree.text[0] || (sandbox_tidy(build->tree.folder.text, build->warm_tree.text, fault) &&
                                         sandbox_tidy(JOIN(build->job->work, "tmp/destination"), NULL, fault));
}

bool confine_end(Build *build, Fault *fault)
{
    process_confine(NULL);
    words_clear(&build->sandbox);
    return !build->warm_tree.text[0] || (folder_remove(path_parent(build->tree.folder.text).text, fault) &&
                                         folder_remove(JOIN(build->job->work, "tmp/destination"), fault));
}

bool confine_filled_disk(Build *build)
{
    const char *work = build->job->work;
    Fault ignored;

    return build->warm_tree.text[0] && job_disk_is_full(build->job, build->log.text) && confine_end(build, &ignored) &&
           folder_remove(build->log.text, &ignored) && build->free_mb > AMPLE_MB &&
           folder_free_mb(work) > build->free_mb / 2;
}
