#include "harness/agent/build/install.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "harness/agent/build/contents.h"
#include "harness/agent/build/extension.h"
#include "harness/agent/build/layout.h"
#include "harness/agent/session/cache.h"

static bool share_file(const Entry *entry, void *previous, Fault *fault)
{
    Path twin = path_format("%s/%s", (const char *)previous, entry->name);

    if (!S_ISREG(entry->stat.st_mode) || entry->stat.st_nlink > 1 || !file_equal(entry->path, twin.text))
        return true;
    return folder_remove(entry->path, fault) &&
           (link(twin.text, entry->path) == 0 || file_copy(twin.text, entry->path, true, fault));
}

/* A link counts by what it leads to. Of the server only the mode counts here, since it has a hash of its own. */
static bool hash_file(const Entry *entry, void *hash, Fault *fault)
{
    char *target = S_ISLNK(entry->stat.st_mode) ? realpath(entry->path, NULL) : NULL;
    size_t root_length = (size_t)(entry->name - entry->path);
    Digest digest = {""};

    if (target && strncmp(target, entry->path, root_length) == 0)
        sha256_add_text(hash, path_format("%s -> %s", entry->name, target + root_length).text);
    free(target);
    if (!S_ISREG(entry->stat.st_mode) || text_starts_with(entry->name, "objects/") ||
        text_starts_with(entry->name, "coverage/"))
        return true;
    if (strcmp(entry->name, "bin/postgres") != 0 && !sha256_file(entry->path, &digest, fault))
        return false;
    sha256_add_text(hash, entry->name);
    sha256_add_text(hash, entry->stat.st_mode & S_IXUSR ? "program" : "file");
    sha256_add_text(hash, digest.hex);
    return true;
}

static bool add_extensions(Build *build, const char *prefix, Fault *fault)
{
    Path folder = path_format("%s/tmp/destination/extension", build->job->work);

    for (size_t i = 0; i < build->request->extension_blobs.count; i++) {
        if (!cache_unpack(build->job->work, build->request->extension_blobs.items[i], folder.text, fault) ||
            !extension_make(build, &(ExtensionMake){.confinement = AS_AGENT, .folder = folder.text, .prefix = prefix}))
            return false;
    }
    return true;
}

bool install_hash(const char *root, Sha256 *hash, Fault *fault)
{
    return folder_walk(root, hash_file, hash, fault);
}

/* No header is needed, and any other name could be that of a file of the agent's own. */
static bool remove_unless_kept(const Entry *entry, void *names, Fault *fault)
{
    for (const char *const *name = names; *name; name++) {
        if (strcmp(entry->name, *name) == 0)
            return true;
    }
    return folder_remove(entry->path, fault);
}

const char *install_pg_config(const Job *job, const Confinement *confinement, const char *prefix)
{
    Buffer out = {0};

    process_capture(confinement, ARGV(JOIN(prefix, "bin/pg_config")), &out);
    if (out.size > MOST_PG_CONFIG)
        out.data[MOST_PG_CONFIG] = '\0';
    const char *text = job_keep(job, buffer_text(&out));

    buffer_clear(&out);
    return text;
}

bool install_read_info(const Job *job, const char *install, BuildResult *info)
{
    Message message = {0};
    bool ok = file_load_message(JOIN(install, "info"), &message) &&
              record_decode(&BuildResult_spec, &message, info, job->pool, &(Fault){0});

    message_clear(&message);
    return ok;
}

static bool install_all(Build *build, const char *to, Fault *fault)
{
    /* PostgreSQL's makefiles do not quote every use of DESTDIR, so it is a path that needs no quotes. */
    Path destination = path_format("%s/tmp/destination", build->job->work);
    Path alias, *previous = &build->previous;

    if (!folder_make_empty(destination.text, fault) ||
        !job_alias(build->job, destination.text, "destination", &alias, fault))
        return false;
    if (!build_step(build, "install",
                    build->tree.meson
                        ? ARGV("meson", "install", "-C", "../build", "--no-rebuild", "--destdir", alias.text)
                        : ARGV(process_gnu_make(), "install-world-bin", path_format("DESTDIR=%s", alias.text).text)) ||
        !add_extensions(build, path_format("%s" BUILD_PREFIX, alias.text).text, fault) ||
        !folder_make(JOIN(destination.text, BUILD_PREFIX), fault) ||
        !file_rename(JOIN(destination.text, BUILD_PREFIX), to, fault) ||
        !folder_list(to, remove_unless_kept, (void *)ARGV("bin", "lib", "share"), fault))
        return false;
    build->result->pg_config = install_pg_config(build->job, AS_AGENT, to);
    if (!contents_describe(build, fault))
        return false;
    return build->request->layout == LAYOUT_NONE || !previous->text[0] ||
           !file_exists(JOIN(previous->text, "objects")) ||
           folder_link(JOIN(previous->text, "objects"), JOIN(to, "objects"), fault);
}

static bool install_server(const Build *build, const char *to, Fault *fault)
{
    return folder_link(build->previous.text, to, fault) &&
           file_copy(JOIN(build->tree.src.text, "src/backend/postgres"), JOIN(to, "bin/postgres"), false, fault);
}

/* One link shows that trials will be able to shuffle. If they cannot pad, they do without. */
static bool keep_layouts(Build *build, const char *root, Fault *fault)
{
    if (!layout_keep(build->tree.folder.text, build->tree.meson, build->cc, root, fault) ||
        !folder_make(JOIN(build->job->work, "tmp/destination"), fault))
        return false;
    if (build->request->layout == LAYOUT_SHUFFLED &&
        !layout_link_shuffled(AS_AGENT, root, 0, JOIN(build->job->work, "tmp/destination/layout"), build->log.text))
        build->failed_step = "link a layout";
    return !build->failed_step;
}

static bool keep_notes(const Entry *entry, void *to, Fault *fault)
{
    Path copy = path_format("%s/%s", (const char *)to, entry->name);

    if (!S_ISREG(entry->stat.st_mode) || text_starts_with(entry->name, "src/test/") ||
        !text_ends_with(entry->name, ".gcno") || file_equal(entry->path, copy.text))
        return true;
    return folder_make(path_parent(copy.text).text, fault) && file_copy(entry->path, copy.text, true, fault);
}

static bool keep_coverage(const Build *build, const char *root, Fault *fault)
{
    Path folder = path_format("%s/coverage", root);

    return !build->request->coverage || folder_walk(build->tree.src.text, keep_notes, folder.text, fault);
}

Path install_staging(const Job *job)
{
    return path_format("%s/tmp/install", job->work);
}

bool install_gather(Build *build, bool only_server, Fault *fault)
{
    Path root = install_staging(build->job);
    BuildResult previous = {0};

    build->only_server = only_server && install_read_info(build->job, build->previous.text, &previous);
    build->result->pg_config = previous.pg_config;
    build->result->macros = previous.macros;
    build->result->objects = previous.objects;
    build->result->rest_sha256 = previous.rest_sha256;
    return folder_remove(root.text, fault) &&
           (build->only_server ? install_server(build, root.text, fault) : install_all(build, root.text, fault)) &&
           (build->request->layout == LAYOUT_NONE || keep_layouts(build, root.text, fault)) &&
           keep_coverage(build, root.text, fault);
}

/* The hash of all that is installed but the server. */
static bool hash_rest(Build *build, const char *root, Fault *fault)
{
    Sha256 hash = sha256_start();

    if (build->result->rest_sha256)
        return true;
    if (!install_hash(root, &hash, fault))
        return false;
    build->result->rest_sha256 = job_keep(build->job, sha256_finish(&hash).hex);
    return true;
}

bool install_record(const Build *build, const char *root, Fault *fault)
{
    Message info = {0};

    record_encode(&BuildResult_spec, build->result, &info);
    bool ok = file_save_message(JOIN(root, "info"), &info, fault) && file_list_record(root, FILE_STATE_STATUS, fault);

    message_clear(&info);
    return ok;
}

static bool describe(const Build *build, const char *root, Fault *fault)
{
    const Job *job = build->job;
    BuildResult *result = build->result;
    Sha256 all = sha256_start();
    Digest binary;

    if (!sha256_file(JOIN(root, "bin/postgres"), &binary, fault))
        return false;
    sha256_add_text(&all, result->rest_sha256);
    sha256_add_text(&all, binary.hex);
    result->key = job_keep(job, build->key.hex);
    result->compiler = job_keep(job, build->compiler.text);
    result->binary_sha256 = job_keep(job, binary.hex);
    result->install_sha256 = job_keep(job, sha256_finish(&all).hex);
    result->tree_name = job_keep(job, job->options.sandboxed ? BUILD_INNER_TREE : path_name(build->tree.folder.text));
    return install_record(build, root, fault);
}

bool install_finish(Build *build, Fault *fault)
{
    Path root = install_staging(build->job);
    struct stat server;

    if (!folder_list(root.text, remove_unless_kept, (void *)ARGV("bin", "lib", "share", "objects", "coverage"), fault))
        return false;
    if (stat(JOIN(root.text, "bin/postgres"), &server) != 0 || !S_ISREG(server.st_mode)) {
        build_fail(build, "install", "It installed no bin/postgres.");
        return cache_check_folder(build->job->work, fault);
    }
    return (!build->previous.text[0] || folder_walk(root.text, share_file, build->previous.text, fault)) &&
           hash_rest(build, root.text, fault) && describe(build, root.text, fault) &&
           folder_remove(build->install.text, fault) && file_rename(root.text, build->install.text, fault);
}

bool install_is_cached(Build *build)
{
    const char *install = build->install.text;
    BuildResult info = {0};
    Digest binary;

    if (!file_list_verify(install) || !install_read_info(build->job, install, &info) || !info.binary_sha256 ||
        !sha256_file(JOIN(install, "bin/postgres"), &binary, &(Fault){0}) ||
        strcmp(binary.hex, info.binary_sha256) != 0)
        return false;
    info.status = BUILT_CACHED;
    info.compiled = 0;
    *build->result = info;
    return true;
}
