/* The source cache, and filling it from a URL. No name or file in it holds a URL. */
#include "harness/source/git/internal.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <string.h>

#include "harness/base/files.h"
#include "harness/http/http.h"
#include "harness/source/git/transfer.h"

static char *cache_path(const char *folder, const char *key, const char *suffix)
{
    g_autofree char *hash = g_compute_checksum_for_string(G_CHECKSUM_SHA256, key, -1);
    g_autofree char *name = g_strdup_printf("source/%s/%.16s%s", folder, hash, suffix);

    return files_cache_path(name);
}

/* Only this user may read a cache entry that was fetched with a password. */
static FileLock *lock_entry(const char *folder, const char *key, GError **error)
{
    g_autofree char *top = files_cache_path("source"), *path = cache_path(folder, key, ".lock");
    g_autoptr(FileLock) lock = files_lock(path, LOCK_MODE_WAIT, error);

    if (!lock || g_chmod(top, 0700) == 0)
        return g_steal_pointer(&lock);
    error_set(error, ERROR_FAILED, "could not make %s private: %s", top, g_strerror(errno));
    return NULL;
}

bool source_open_cache(Source *source, const char *key, GError **error)
{
    g_autofree char *path = cache_path("git", key, ".git");
    g_autoptr(FileLock) lock = lock_entry("git", key, error);

    return lock && git_ok(git_repository_init(&source->origin, path, 1), "open the source cache", error);
}

typedef struct {
    const char *url, *path;
} Download;

static bool run_download(void *context, TransferProgress *progress, GError **error)
{
    const Download *download = context;

    (void)progress;
    return http_download(download->url, download->path, error);
}

static bool download(Source *source, const char *url, const char *path, GError **error)
{
    g_autofree char *folder = g_strconcat(path, ".part", NULL), *file = g_build_filename(folder, "tarball", NULL);
    g_autofree char *what = g_strconcat("download ", source->repo, NULL);

    notify(source->notifier, NOTICE_EVENT, "downloading %s", source->repo);
    files_remove(folder, NULL);
    bool ok = transfer_run(
                  &(Transfer){.run = run_download, .context = &(Download){url, file}, .what = what, .folder = folder},
                  source->limits, source->notifier, error) &&
              (g_rename(file, path) == 0 ||
               error_set(error, ERROR_FAILED, "could not write %s: %s", path, g_strerror(errno)));

    files_remove(folder, NULL);
    return ok;
}

bool source_download_tarball(Source *source, const char *url, GError **error)
{
    /* The key includes the URL's query, which may choose the file even though it is not shown. */
    g_autofree char *key = g_strconcat(source->repo, strchr(url, '?'), NULL), *path = cache_path("downloads", key, "");
    g_autoptr(FileLock) lock = lock_entry("downloads", key, error);

    if (!lock || (!g_file_test(path, G_FILE_TEST_EXISTS) && !download(source, url, path, error)))
        return false;
    if (source_import_tarball(source, path, error))
        return true;
    files_remove(path, NULL);
    return false;
}

typedef struct {
    Source *source;
    const char *branch, *what;
    TransferProgress *progress;
    int asked;
} Fetch;

static int on_transfer(const git_indexer_progress *now, void *context)
{
    TransferProgress *progress = ((Fetch *)context)->progress;

    progress->bytes = (gint64)now->received_bytes;
    progress->steps += now->total_objects && now->received_objects == now->total_objects && now->indexed_deltas;
    progress->objects = (int)now->received_objects;
    progress->total_objects = (int)now->total_objects;
    return 0;
}

static int on_message(const char *text, int length, void *context)
{
    (void)text, (void)length;
    ((Fetch *)context)->progress->messages++;
    return 0;
}

static int on_reference(const char *name, const git_oid *old, const git_oid *new, void *context)
{
    (void)name, (void)old, (void)new;
    ((Fetch *)context)->progress->steps++;
    return 0;
}

/* libgit2 would ask for credentials without end, so it is answered only once. */
static int on_credentials(git_credential **out, const char *url, const char *user, unsigned int allowed, void *context)
{
    (void)url;
    if (((Fetch *)context)->asked++ || !(allowed & GIT_CREDENTIAL_SSH_KEY))
        return GIT_PASSTHROUGH;
    return git_credential_ssh_key_from_agent(out, user ? user : "git");
}

/* libgit2's message may quote the URL with its password. */
static bool explain_failure(const Fetch *fetch, GError **error)
{
    g_autoptr(GString) cause = g_string_new(git_error_last() ? git_error_last()->message : "unknown error");

    g_string_replace(cause, fetch->source->url, fetch->source->repo, 0);
    return error_set(error, ERROR_FAILED,
                     "could not %s: %s\nhint: libgit2 lacks some of git's TLS versions and ssh keys. If git can clone "
                     "it, give the clone's path.",
                     fetch->what, cause->str);
}

static bool run_fetch(void *context, TransferProgress *progress, GError **error)
{
    Fetch *fetch = context;
    git_repository *cache = fetch->source->origin;
    const char *branch = fetch->branch ? fetch->branch : "*";
    g_autofree char *heads = g_strdup_printf("+refs/heads/%s:refs/heads/%s", branch, branch);
    char *specs[] = {heads, "+refs/tags/*:refs/tags/*"};
    g_autoptr(git_remote) remote = NULL;
    git_fetch_options options;
    git_buf head = {0};

    fetch->progress = progress;
    git_fetch_options_init(&options, GIT_FETCH_OPTIONS_VERSION);
    options.prune = GIT_FETCH_PRUNE;
    options.update_fetchhead = 0;
    options.download_tags = GIT_REMOTE_DOWNLOAD_TAGS_NONE;
    options.proxy_opts.type = GIT_PROXY_AUTO;
    options.callbacks.transfer_progress = on_transfer;
    options.callbacks.sideband_progress = on_message;
    options.callbacks.update_tips = on_reference;
    options.callbacks.credentials = on_credentials;
    options.callbacks.payload = fetch;
    /* The default message for the reflog has the URL in it. */
    if (git_remote_create_anonymous(&remote, cache, fetch->source->url) < 0 ||
        git_remote_fetch(remote, &(git_strarray){specs, fetch->branch ? 1 : 2}, &options, "fetch") < 0)
        return explain_failure(fetch, error);
    if (!fetch->branch && git_remote_default_branch(&head, remote) == 0)
        git_repository_set_head(cache, head.ptr);
    git_buf_dispose(&head);
    return true;
}

/* A fetch that was killed leaves a part of a pack, and perhaps a lock that would stop the next one. */
static void remove_leftovers(const char *path)
{
    g_autoptr(GDir) folder = g_dir_open(path, 0, NULL);

    for (const char *name; folder && (name = g_dir_read_name(folder));) {
        g_autofree char *child = g_build_filename(path, name, NULL);

        if (g_str_has_suffix(name, ".lock") || g_str_has_prefix(name, "pack_git2_"))
            files_remove(child, NULL);
        else
            remove_leftovers(child);
    }
}

bool source_fetch(Source *source, const char *branch, GError **error)
{
    g_autofree char *what = g_strconcat("fetch ", source->repo, NULL);
    g_autoptr(FileLock) lock = lock_entry("git", source->repo, error);
    Fetch fetch = {.source = source, .branch = branch, .what = what};

    if (!lock)
        return false;
    notify(source->notifier, NOTICE_EVENT, "fetching %s", source->repo);
    remove_leftovers(git_repository_path(source->origin));
    if (!transfer_run(&(Transfer){.run = run_fetch, .context = &fetch, .what = what}, source->limits, source->notifier,
                      error))
        return false;
    if (!branch)
        source->url = NULL;
    return true;
}
