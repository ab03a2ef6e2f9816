#include "harness/agent/build/extended.h"

#include <string.h>

#include "harness/agent/build/compile.h"
#include "harness/agent/build/extension.h"
#include "harness/agent/build/install.h"
#include "harness/agent/build/prefix.h"
#include "harness/agent/session/cache.h"
#include "harness/agent/session/errand.h"

/* Where a sandbox has the extension's source and what it installs. */
#define INNER_FOLDER "/tmp/extension"

#define ROOT "root"
#define BITCODE_INDEX ".index.bc"

/* One of the folders that pg_config prints. */
static Path configured(const char *pg_config, const char *name)
{
    Path label = path_format("%s = ", name);
    const char *line = pg_config;

    while (*line && !text_starts_with(line, label.text)) {
        line += strcspn(line, "\n");
        line += *line == '\n';
    }
    line += *line ? strlen(label.text) : 0;
    return path_format("%.*s", (int)strcspn(line, "\n"), line);
}

static void choose_paths(Build *build)
{
    const BuildRequest *request = build->request;
    Sha256 hash = sha256_start();

    sha256_add_text(&hash, build->result->install_sha256);
    sha256_add_text(&hash, build->job->options.sandboxed ? "in a sandbox" : "");
    sha256_add_text(&hash, build->compiler.text);
    sha256_add_text(&hash, request->extension_folder ? request->extension_folder : "");
    sha256_add_text(&hash, request->salt ? request->salt : "");
    for (size_t i = 0; i < request->extensions.count; i++)
        sha256_add_text(&hash, request->extensions.items[i]);
    build->key = sha256_finish(&hash);
    build->key.hex[20] = '\0';
    build->install = cache_use(build->job->work, "installs", build->key.hex);
    build->log = path_format("%s/logs/build-%s.log", build->job->work, build->key.hex);
}

/* Each has a folder of its own, since the agent must not unpack into one that a sandbox has had. */
static bool make_extensions(Build *build, const Confinement *confinement, const char *work, Fault *fault)
{
    const BuildRequest *request = build->request;
    Path seen = {INNER_FOLDER};

    for (size_t i = 0; i < request->extension_blobs.count; i++) {
        if (!cache_unpack(build->job->work, request->extension_blobs.items[i], path_format("%s/%zu", work, i).text,
                          fault))
            return false;
    }
    if (!build->job->options.sandboxed && !job_alias(build->job, work, "extension", &seen, fault))
        return false;
    for (size_t i = 0; i < request->extension_blobs.count; i++) {
        Path folder = path_format("%s/%zu/%s", seen.text, i,
                                  i == 0 && request->extension_folder ? request->extension_folder : "");
        Path staged = path_format("%s/staged", seen.text);

        if (!extension_make(build, &(ExtensionMake){.confinement = confinement,
                                                    .folder = folder.text,
                                                    .prefix = request->installed,
                                                    .staged = staged.text}))
            return false;
    }
    return true;
}

/* The JIT would inline the prefix's own version of a module that an extension has replaced. */
static bool is_stale_bitcode(const char *folder, const char *name)
{
    struct stat module;

    return text_ends_with(name, BITCODE_INDEX) &&
           lstat(path_format("%s/../%.*s.so", folder, (int)(strlen(name) - strlen(BITCODE_INDEX)), name).text,
                 &module) == 0 &&
           S_ISREG(module.st_mode);
}

/* Links to whatever the folder `to` lacks. */
static bool link_missing(const Entry *entry, void *to, Fault *fault)
{
    Path place = path_format("%s/%s", (const char *)to, entry->name);
    struct stat own, theirs;
    bool is_there = lstat(place.text, &own) == 0;

    if (stat(entry->path, &theirs) == 0 && S_ISDIR(theirs.st_mode) &&
        (is_there ? S_ISDIR(own.st_mode) : strcmp(entry->name, "bitcode") == 0))
        return folder_make(place.text, fault) && folder_list(entry->path, link_missing, place.text, fault);
    return is_there || is_stale_bitcode(to, entry->name) || folder_alias(entry->path, place.text, fault);
}

static bool copy_missing(const Entry *entry, void *to, Fault *fault)
{
    Path place = path_format("%s/%s", (const char *)to, entry->name);
    struct stat status;

    return file_exists(place.text) || stat(entry->path, &status) != 0 || !S_ISREG(status.st_mode) ||
           file_copy(entry->path, place.text, true, fault);
}

static bool add_prefix(const Build *build, const char *staging, Fault *fault)
{
    const char *pg_config = build->result->pg_config;
    Path programs = configured(pg_config, "BINDIR"), copies = path_format("%s/" ROOT "%s", staging, programs.text);

    if (!folder_make(copies.text, fault) || !folder_list(programs.text, copy_missing, copies.text, fault))
        return false;
    for (const char *const *name = ARGV("PKGLIBDIR", "SHAREDIR"); *name; name++) {
        Path from = configured(pg_config, *name), to = path_format("%s/" ROOT "%s", staging, from.text);

        if (!folder_make(to.text, fault) || !folder_list(from.text, link_missing, to.text, fault))
            return false;
    }
    return folder_alias(path_format(ROOT "%s", programs.text).text, JOIN(staging, "bin"), fault) &&
           prefix_link(build->request->installed, ARGV("lib", "share"), staging, fault);
}

/* Otherwise the server would load what the prefix has, and both sides would be the same. */
static bool finds_own_files(const Build *build, const char *staging)
{
    Confinement sandbox = job_confinement(build->job, 0);

    sandbox_show(&sandbox, build->request->installed);
    sandbox_show(&sandbox, staging);
    const char *pg_config = install_pg_config(build->job, &sandbox, staging);
    bool finds = true;

    sandbox_clear(&sandbox);
    for (const char *const *name = ARGV("PKGLIBDIR", "SHAREDIR"); *name; name++)
        finds &= text_ends_with(configured(pg_config, *name).text,
                                path_format("/" ROOT "%s", configured(build->result->pg_config, *name).text).text);
    return finds;
}

static bool finish(Build *build, const char *work, Fault *fault)
{
    Job *job = build->job;
    Path staging = install_staging(job), root = path_format("%s/" ROOT, staging.text);
    Sha256 hash = sha256_start();

    if (!folder_make_empty(staging.text, fault))
        return false;
    ErrandEnd end = errand_fetch(job, JOIN(work, "staged"), root.text, fault);

    if (end == ERRAND_FAILED)
        build_fail(build, "install an extension", fault->text);
    if (end != ERRAND_DONE)
        return end == ERRAND_FAILED;
    sha256_add_text(&hash, build->result->install_sha256);
    if (!install_hash(root.text, &hash, fault) || !add_prefix(build, staging.text, fault))
        return false;
    if (!finds_own_files(build, staging.text)) {
        build_fail(build, "install an extension", "A copy of this server does not look for its files beside itself.");
        return true;
    }
    build->result->status = BUILT_CLEAN;
    build->result->key = job_keep(job, build->key.hex);
    build->result->compiler = job_keep(job, build->compiler.text);
    build->result->install_sha256 = job_keep(job, sha256_finish(&hash).hex);
    return install_record(build, staging.text, fault) && folder_remove(build->install.text, fault) &&
           file_rename(staging.text, build->install.text, fault);
}

static bool make_and_install(Build *build, Fault *fault)
{
    Job *job = build->job;
    Path work = job_writable(job, "extension");
    Confinement sandbox = job_confinement(job, 0);

    sandbox_show(&sandbox, build->request->installed);
    sandbox_lend_at(&sandbox, work.text, INNER_FOLDER);
    bool made = file_write(build->log.text, "", 0, fault) && folder_make_empty(work.text, fault) &&
                folder_make(JOIN(work.text, "staged"), fault) && make_extensions(build, &sandbox, work.text, fault);

    sandbox_clear(&sandbox);
    if (!made && !build->failed_step)
        return false;
    if (!made) {
        *build->result = (BuildResult){.status = BUILT_FAILED, .step = build->failed_step, .hang = build->result->hang};
        compile_add_first_error(build);
    }
    return (made ? finish(build, work.text, fault) : job_check_host(job, build->log.text, fault)) &&
           folder_remove(work.text, fault);
}

bool extended_build(Job *job, const Confinement *confinement, Fault *fault)
{
    Build build = build_new(job);
    const char *pg_config = build.result->pg_config ? build.result->pg_config : "";
    Path makefile = configured(pg_config, "PGXS"), headers = configured(pg_config, "INCLUDEDIR-SERVER");

    if (!file_exists(makefile.text) || !file_exists(JOIN(headers.text, "postgres.h"))) {
        build_fail(
            &build, "build an extension",
            "The prefix lacks pg_config, PGXS or the server's headers. On Debian they are in postgresql-server-dev-N.");
        return true;
    }
    build.compiler = process_first_line(confinement, ARGV(build.cc, "--version"));
    choose_paths(&build);
    if (install_is_cached(&build))
        return true;
    if (!build.request->extension_blobs.count) {
        *build.result = (BuildResult){.status = BUILT_NEEDS_SOURCE, .warm = true};
        return true;
    }
    bool ok = make_and_install(&build, fault);

    build.result->log = job_keep(job, build.log.text);
    return ok;
}
