/* From a build tree's products to an entry of `installs`. */
#include "harness/agent/build/build.h"

#include <string.h>
#include <unistd.h>

#include "harness/agent/build/layout.h"
#include "harness/agent/session/cache.h"

static bool share_file(const Entry *entry, void *previous, Fault *fault)
{
    Path twin = path_format("%s/%s", (const char *)previous, entry->name);

    if (!S_ISREG(entry->stat.st_mode) || !file_equal(entry->path, twin.text))
        return true;
    return folder_remove(entry->path, fault) &&
           (link(twin.text, entry->path) == 0 || file_copy(twin.text, entry->path, true, fault));
}

static bool hash_file(const Entry *entry, void *hash, Fault *fault)
{
    Digest digest;

    if (!S_ISREG(entry->stat.st_mode) || strcmp(entry->name, "bin/postgres") == 0)
        return true;
    if (!sha256_file(entry->path, &digest, fault))
        return false;
    sha256_add_text(hash, entry->name);
    sha256_add_text(hash, digest.hex);
    return true;
}

/* Each is an archive of a folder with a makefile for PGXS. It may hold what another build has left. */
static bool add_extensions(Build *build, const char *prefix, Fault *fault)
{
    Path folder = path_format("%s/tmp/destination/extension", build->job->work);
    Path pg_config = path_format("PG_CONFIG=%s/bin/pg_config", prefix);

    for (const Field *blob = NULL; (blob = message_find(build->job->request, "extension_blob", blob));) {
        if (!folder_make_empty(folder.text, fault) ||
            !cache_unpack(build->job->work, blob->value.data, folder.text, fault))
            return false;
        for (const char *const *target = ARGV("clean", "all", "install"); *target; target++) {
            if (!build_step(build, "build an extension",
                            ARGV(process_gnu_make(), "-C", folder.text, "USE_PGXS=1", pg_config.text, *target)))
                return false;
        }
    }
    return true;
}

/* No header is needed, and the other names are for the agent's own files. */
static bool keep_only_products(const char *install, Fault *fault)
{
    for (const char *const *name = ARGV("include", "objects", "coverage", "info", "prefix"); *name; name++) {
        if (!folder_remove(JOIN(install, *name), fault))
            return false;
    }
    return true;
}

/* Both ways to install describe all but the server in `rest`. */
static bool install_all(Build *build, const char *to, Message *rest, Fault *fault)
{
    /* PostgreSQL's makefiles do not quote every use of DESTDIR, so it is a path that needs no quotes. */
    Path destination = path_format("%s/tmp/destination", build->job->work);
    Path alias, *previous = &build->previous;
    Sha256 hash = sha256_start();
    Buffer pg_config = {0};

    if (!folder_make_empty(destination.text, fault) ||
        !job_alias(build->job, destination.text, "destination", &alias, fault))
        return false;
    if (!build_step(build, "install",
                    build->tree.meson
                        ? ARGV("meson", "install", "-C", "../build", "--no-rebuild", "--destdir", alias.text)
                        : ARGV(process_gnu_make(), "install-world-bin", path_format("DESTDIR=%s", alias.text).text)) ||
        !add_extensions(build, path_format("%s" BUILD_PREFIX, alias.text).text, fault) ||
        !file_rename(JOIN(destination.text, BUILD_PREFIX), to, fault) || !keep_only_products(to, fault) ||
        (previous->text[0] && !folder_walk(to, share_file, previous->text, fault)) ||
        !folder_walk(to, hash_file, &hash, fault))
        return false;
    process_capture(ARGV(JOIN(to, "bin/pg_config")), &pg_config);
    message_add(rest, "rest_sha256", sha256_finish(&hash).hex);
    message_add(rest, "pg_config", buffer_text(&pg_config));
    buffer_clear(&pg_config);
    return !build->layouts || !previous->text[0] || !file_exists(JOIN(previous->text, "objects")) ||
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
    if (strcmp(message_get(build->job->request, "layouts", ""), "padded") != 0 &&
        !layout_link_shuffled(root, 0, JOIN(build->job->work, "tmp/destination/layout"), build->log.text))
        build->failed_step = "link a layout";
    return !build->failed_step;
}

static bool keep_for_gcov(const Entry *entry, void *to, Fault *fault)
{
    Path copy = path_format("%s/%s", (const char *)to, entry->name);

    if (!S_ISREG(entry->stat.st_mode) || text_starts_with(entry->name, "src/test/") ||
        !(text_ends_with(entry->name, ".gcno") || text_ends_with(entry->name, ".c") ||
          text_ends_with(entry->name, ".h")) ||
        file_equal(entry->path, copy.text))
        return true;
    return folder_make(path_parent(copy.text).text, fault) && file_copy(entry->path, copy.text, true, fault);
}

/*
 * gcov needs the compiler's notes and the source. "tree" says where, in a path of counts, the source's own path starts.
 */
static bool keep_coverage(const Build *build, const char *root, Fault *fault)
{
    Path folder = path_format("%s/coverage", root), tree = path_format("/%s/src/", path_name(build->tree.folder.text));

    return !message_find(build->job->request, "coverage", NULL) ||
           (folder_walk(build->tree.src.text, keep_for_gcov, folder.text, fault) && folder_make(folder.text, fault) &&
            file_replace(JOIN(folder.text, "tree"), tree.text, strlen(tree.text), fault));
}

static bool describe(const Build *build, const char *root, const Message *rest, Fault *fault)
{
    Message *info = &build->job->result;
    Sha256 all = sha256_start();
    Digest binary;

    if (!sha256_file(JOIN(root, "bin/postgres"), &binary, fault))
        return false;
    sha256_add_text(&all, message_get(rest, "rest_sha256", ""));
    sha256_add_text(&all, binary.hex);
    message_add(info, "key", build->key.hex);
    message_add(info, "compiler", build->compiler.text);
    message_add(info, "binary_sha256", binary.hex);
    message_add(info, "rest_sha256", message_get(rest, "rest_sha256", ""));
    message_add(info, "install_sha256", sha256_finish(&all).hex);
    message_add(info, "pg_config", message_get(rest, "pg_config", ""));
    return file_save_message(JOIN(root, "info"), info, fault) && file_list_record(root, FILE_STATE_STATUS, fault);
}

bool build_install(Build *build, bool only_server, Fault *fault)
{
    Path root = path_format("%s/tmp/install", build->job->work);
    Message rest = {0};

    only_server = only_server && file_load_message(JOIN(build->previous.text, "info"), &rest);
    bool ok = folder_remove(root.text, fault) &&
              (only_server ? install_server(build, root.text, fault) : install_all(build, root.text, &rest, fault)) &&
              (!build->layouts || keep_layouts(build, root.text, fault)) && keep_coverage(build, root.text, fault) &&
              describe(build, root.text, &rest, fault) && folder_remove(build->install.text, fault) &&
              file_rename(root.text, build->install.text, fault);

    message_clear(&rest);
    return ok;
}

bool install_is_whole(const char *install, Message *info)
{
    Digest binary;
    Fault fault;
    bool whole = file_list_verify(install) && file_load_message(JOIN(install, "info"), info) &&
                 sha256_file(JOIN(install, "bin/postgres"), &binary, &fault) &&
                 strcmp(binary.hex, message_get(info, "binary_sha256", "")) == 0;

    if (!whole)
        message_clear(info);
    return whole;
}
