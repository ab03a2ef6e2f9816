#include "harness/agent/build/compile.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "harness/agent/build/install.h"
#include "harness/agent/build/partial_make.h"
#include "harness/agent/os/facts.h"
#include "harness/agent/session/cache.h"

/* ccache stands in for the compiler on PATH: as part of CC it would end up in the binary, through pg_config. */
static bool use_ccache(Build *build, Fault *fault)
{
    Path ccache = process_find("ccache"), objects = cache_use(build->job->work, "ccache", "objects"), alias;
    Path folder = path_format("%s/ccache-bin", build->job->scratch.text);

    if (!ccache.text[0] || strchr(build->cc, '/'))
        return true;
    if (!folder_make(folder.text, fault) || !folder_make(objects.text, fault) ||
        !job_alias(build->job, objects.text, "ccache", &alias, fault))
        return false;
    if (symlink(ccache.text, JOIN(folder.text, build->cc)) != 0)
        return fault_errno(fault, "could not link to ccache");
    words_add_format(&build->env, "PATH=%s:%s", folder.text, getenv("PATH"));
    words_add_format(&build->env, "CCACHE_DIR=%s", alias.text);
    words_add(&build->env, "CCACHE_MAXSIZE=2G");
    /* Without this, each miss would run the preprocessor twice. */
    words_add(&build->env, "CCACHE_DEPEND=1");
    if (build->job->options.sandboxed && !build->request->keeps)
        words_add_all(&build->env, ARGV("CCACHE_READONLY=1", "CCACHE_NOSTATS=1", "CCACHE_TEMPDIR=/tmp"));
    return true;
}

static bool has_option(const Build *build, const char *text)
{
    for (size_t i = 0; i < build->request->options.count; i++) {
        if (strstr(build->request->options.items[i], text))
            return true;
    }
    return false;
}

/* The optional libraries are off unless the request's options turn them on, so the build's key covers them. */
static bool configure(Build *build, Fault *fault)
{
    const char *const *fixed = build->tree.meson ? ARGV("meson", "setup", "../build", "--libdir=lib",
                                                        "-Dauto_features=disabled", "-Drpath=false")
                                                 : ARGV("./configure", "--enable-depend", "--disable-rpath",
                                                        "--without-icu", "--without-readline", "--without-zlib");
    Words argv = {0};

    /* A sandbox can only be given a folder that exists. */
    if (build->tree.meson && !folder_make(JOIN(build->tree.folder.text, "build"), fault))
        return false;
    words_add_all(&argv, fixed);
    /* Meson lets these two override a build type, and refuses an option that is given in both of its spellings. */
    if (build->tree.meson && !has_option(build, "buildtype")) {
        if (!has_option(build, "--optimization"))
            words_add(&argv, "-Doptimization=2");
        if (!has_option(build, "--debug"))
            words_add(&argv, "-Ddebug=false");
    }
    words_add_texts(&argv, build->request->options, NULL);
    words_add(&argv, "--prefix=" BUILD_PREFIX);
    bool ok = build_step(build, "configure", (const char *const *)argv.items);

    words_clear(&argv);
    return ok && tree_note_configured(&build->tree, &build->source, fault);
}

/* A generated file that the build no longer makes could still be found by an #include, so it is removed first. */
static bool run_ninja(Build *build)
{
    Path jobs = path_format("-j%d", facts_threads());

    return (build->tree.changes.rebuild != REBUILD_FOLDERS ||
            (build_step(build, "compile", ARGV("ninja", "-C", "../build", "build.ninja")) &&
             build_step(build, "compile", ARGV("ninja", "-C", "../build", "-t", "cleandead")))) &&
           build_step(build, "compile", ARGV("ninja", "-C", "../build", "-d", "keeprsp", jobs.text));
}

static bool run_make(Build *build, Fault *fault)
{
    Path jobs = path_format("-j%d", facts_threads());
    const char *const *argv = ARGV(process_gnu_make(), jobs.text, "world-bin");
    bool again = false;

    if (build->tree.changes.rebuild == REBUILD_EVERYTHING)
        return build_step(build, "compile", argv);
    return tree_remove_stale_products(&build->tree, &build->source, fault) && build_step(build, "compile", argv) &&
           tree_remove_stale_programs(&build->tree, &build->source, &again, fault) &&
           (!again || build_step(build, "compile", argv));
}

static bool make_all(Build *build, TreeProducts *products, Fault *fault)
{
    return (build->tree.meson ? run_ninja(build)
                              : run_make(build, fault) && partial_make_survey(build->tree.folder.text, fault)) &&
           tree_products(&build->tree, NULL, products, fault);
}

/* MAKE=true keeps each make out of all other folders. If more than objects came of it, others may need that. */
static bool make_folders(Build *build, const Words *folders, TreeProducts *products, Fault *fault)
{
    Path jobs = path_format("-j%d", facts_threads());

    for (size_t i = 0; i < folders->count; i++) {
        if (!build_step(build, "compile",
                        ARGV(process_gnu_make(), jobs.text, "-C", folders->items[i], "MAKE=true", "all")))
            return false;
    }
    if (!tree_products(&build->tree, folders, products, fault))
        return false;
    if (!products->only_server)
        return make_all(build, products, fault);
    return partial_make_resurvey(build->tree.folder.text, folders, fault) &&
           build_step(
               build, "compile",
               ARGV(process_gnu_make(), "-C", "src/backend", "-W", "main/objfiles.txt", "MAKE=true", "postgres"));
}

/* Sets products->only_server if the previous install lacks nothing but the new server. */
static bool compile(Build *build, TreeProducts *products, Fault *fault)
{
    Tree *tree = &build->tree;
    Words folders = {0};

    job_note(build->job, "unpack");
    if (!file_write(build->log.text, "", 0, fault) || !tree_update(tree, &build->source, fault) ||
        !folder_remove(JOIN(tree->folder.text, "installed"), fault) ||
        (tree->changes.rebuild == REBUILD_EVERYTHING && !configure(build, fault)))
        return false;
    bool c_files_only = build->previous.text[0] && !tree->meson && tree->changes.rebuild == REBUILD_C_FILES;
    bool ok = c_files_only && partial_make_folders(tree->folder.text, &tree->changes.c_files, &folders)
                  ? make_folders(build, &folders, products, fault)
                  : make_all(build, products, fault);

    words_clear(&folders);
    products->only_server &= c_files_only;
    return ok;
}

static bool has_hung(const Build *build)
{
    return build->result->hang.hung;
}

/*
 * An incremental build is repeated from an empty folder if the clock was set back during it. So is one that fails after
 * files were added or deleted, since what the tree had before may be the cause.
 */
static bool compile_reliably(Build *build, TreeProducts *products, Fault *fault)
{
    bool ok = compile(build, products, fault);
    Rebuild rebuild = build->tree.changes.rebuild;

    if (rebuild == REBUILD_EVERYTHING || has_hung(build) || (!ok && !build->failed_step) ||
        !((!ok && rebuild == REBUILD_FOLDERS) || tree_clock_went_back(&build->tree)))
        return ok;
    build->failed_step = NULL;
    return compile(build, products, fault);
}

/* Only a build that passes is installed, so a cached one has passed. */
static bool check(Build *build)
{
    if (!build->request->check)
        return true;
    return build_step(build, "check",
                      build->tree.meson ? ARGV("meson", "test", "-C", "../build", "--verbose", "--suite", "setup",
                                               "--suite", "regress")
                                        : ARGV(process_gnu_make(), "check"));
}

static bool make_and_install(Build *build, Fault *fault)
{
    Job *job = build->job;
    TreeProducts products = {0};

    build_find_previous(build);
    if (!use_ccache(build, fault) || !source_open(job, &build->source, fault))
        return false;
    if (!compile_reliably(build, &products, fault) || !check(build) ||
        !install_gather(build, products.only_server, fault))
        return false;
    build->result->status = build->tree.changes.rebuild == REBUILD_EVERYTHING ? BUILT_CLEAN : BUILT_INCREMENTAL;
    build->result->compiled = products.compiled;
    return build_record_install(build, fault) && tree_keep(&build->tree, &build->source, fault);
}

void compile_add_first_error(const Build *build)
{
    static const char *const signs[] = {"error:",    "ERROR:",  "undefined reference", "]: ***",
                                        "make: ***", "not ok ", "... FAILED"};
    Buffer log = {0};
    const char *start = NULL, *end;

    file_read(build->log.text, (size_t)64 << 20, &log);
    const char *text = buffer_text(&log);

    for (size_t i = 0; !has_hung(build) && i < sizeof signs / sizeof *signs; i++) {
        const char *found = strstr(text, signs[i]);

        if (found && (!start || found < start))
            start = found;
    }
    if (!start)
        start = text + (log.size ? log.size - 1 : 0);
    while (start > text && start[-1] != '\n')
        start--;
    end = start;
    for (int line = 0; line < 3 && *end; line++)
        end += 1 + strcspn(end + 1, "\n");
    build->result->first_error =
        job_keep(build->job, path_format("%.*s", end - start < 2000 ? (int)(end - start) : 2000, start).text);
    buffer_clear(&log);
}

/* A step has failed. That is the variant's result, unless the host is to blame. */
static bool report_failure(Build *build, Fault *fault)
{
    Job *job = build->job;

    if (!job_check_host(job, build->log.text, fault))
        return false;
    if (!tree_has_sources(&build->tree, &build->source))
        return fault_set(fault, "files were removed from %s during a build", build->tree.folder.text);
    build->result->status = BUILT_FAILED;
    build->result->step = build->failed_step;
    compile_add_first_error(build);
    /* After a plain compile error the products are whole, and the next build can keep them. */
    return has_hung(build) || strcmp(build->failed_step, "configure") == 0 ||
           tree_keep(&build->tree, &build->source, fault);
}

bool compile_build(Build *build, Fault *fault)
{
    const char *cflags = build->request->cflags;

    words_add_format(&build->env, "CC=%s", build->cc);
    if (cflags)
        words_add_format(&build->env, "CFLAGS=%s", cflags);
    bool ok = make_and_install(build, fault) || (build->failed_step && report_failure(build, fault));

    words_clear(&build->env);
    source_clear(&build->source);
    changes_clear(&build->tree.changes);
    return ok;
}
