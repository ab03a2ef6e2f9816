/* Opening a source, and finding its revisions. */
#include "harness/source/internal.h"

#include <git2/sys/mempack.h>
#include <git2/sys/odb_backend.h>
#include <string.h>

#include "harness/base/files.h"
#include "harness/base/text.h"
#include "harness/http/http.h"
#include "harness/matrix/matrix.h"

bool git_ok(int result, const char *what, GError **error)
{
    if (result >= 0)
        return true;
    const git_error *cause = git_error_last();

    return interrupt_check(error) &&
           error_set(error, ERROR_FAILED, "could not %s: %s", what, cause ? cause->message : "unknown error");
}

static char *cache_path(const char *folder, const char *key, const char *suffix)
{
    g_autofree char *hash = g_compute_checksum_for_string(G_CHECKSUM_SHA256, key, -1);
    g_autofree char *name = g_strdup_printf("source/%s/%.16s%s", folder, hash, suffix);

    return files_cache_path(name);
}

bool source_open_cache(Source *source, const char *key, GError **error)
{
    g_autofree char *path = cache_path("git", key, ".git"), *lock_path = cache_path("git", key, ".lock");
    g_autoptr(FileLock) lock = files_lock(lock_path, LOCK_MODE_WAIT, error);

    return lock && git_ok(git_repository_init(&source->origin, path, 1), "open the source cache", error);
}

static bool open_origin(Source *source, const char *repo, GError **error)
{
    if (matrix_is_url(repo) && g_regex_match_simple("^https?://.*\\.(tar(\\.[a-z0-9]+)?|tgz|tbz2?)$", repo, 0, 0)) {
        g_autofree char *path = cache_path("downloads", source->repo, "");

        if (!g_file_test(path, G_FILE_TEST_EXISTS)) {
            notify(source->notifier, NOTICE_EVENT, "downloading %s", source->repo);
            if (!http_download(repo, path, error))
                return false;
        }
        if (source_import_tarball(source, path, error))
            return true;
        files_remove(path, NULL);
        return false;
    }
    if (matrix_is_url(repo)) {
        source->url = arena_copy(source->arena, repo);
        return source_open_cache(source, source->repo, error);
    }
    if (g_file_test(repo, G_FILE_TEST_IS_REGULAR))
        return source_import_tarball(source, repo, error);
    if (!g_file_test(repo, G_FILE_TEST_EXISTS))
        return error_set(error, ERROR_INPUT, "source %s does not exist", repo);
    if (git_repository_open_ext(&source->origin, repo, 0, NULL) < 0)
        return error_set(error, ERROR_INPUT,
                         "%s is not a git repository\ndetail: libgit2 says: %s.\n"
                         "hint: Give PostgreSQL's checkout, its git URL or a release tarball.",
                         repo, git_error_last()->message);
    return true;
}

static bool open_store(Source *source, GError **error)
{
    g_autofree char *objects = g_build_filename(git_repository_commondir(source->origin), "objects", NULL);
    g_autoptr(git_odb) odb = NULL;
    git_odb_backend *backend;

    if (!git_ok(git_odb_new(&odb), "make an object store", error) ||
        !git_ok(git_odb_add_disk_alternate(odb, objects), "read the repository's objects", error))
        return false;
    /* Writing an object that an alternate already has would touch that file, in the user's repository. */
    for (size_t i = 0; i < git_odb_num_backends(odb); i++) {
        if (git_odb_get_backend(&backend, odb, i) == 0)
            backend->freshen = NULL;
    }
    return git_ok(git_mempack_new(&backend), "make an object store", error) &&
           git_ok(git_odb_add_backend(odb, backend, 1000), "make an object store", error) &&
           git_ok(git_repository_wrap_odb(&source->store, odb), "make an object store", error);
}

Source *source_open(const char *repo, const Notifier *notifier, GError **error)
{
    g_autoptr(Source) source = g_new0(Source, 1);

    git_libgit2_init();
    /* The check guards against a repository's hooks and settings, and none of those are used here. */
    git_libgit2_opts(GIT_OPT_SET_OWNER_VALIDATION, 0);
    /* What is mapped of a pack stays in memory beside the trials. */
    git_libgit2_opts(GIT_OPT_SET_MWINDOW_SIZE, (size_t)512 << 10);
    git_libgit2_opts(GIT_OPT_SET_MWINDOW_MAPPED_LIMIT, (size_t)4 << 20);
    g_mutex_init(&source->lock);
    source->arena = arena_new();
    source->notifier = notifier;
    source->repo = arena_take(source->arena, text_without_credentials(repo));
    source->said = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    return open_origin(source, repo, error) && open_store(source, error) ? g_steal_pointer(&source) : NULL;
}

void source_free(Source *source)
{
    if (!source)
        return;
    git_repository_free(source->store);
    git_repository_free(source->origin);
    g_hash_table_unref(source->said);
    g_mutex_clear(&source->lock);
    arena_free(source->arena);
    g_free(source);
    git_libgit2_shutdown();
}

typedef struct {
    const Notifier *notifier;
    int asked;
} Fetch;

static int on_transfer(const git_indexer_progress *progress, void *context)
{
    if (progress->received_objects % 1000 == 0)
        notify(((Fetch *)context)->notifier, NOTICE_STATUS, "fetching: %u of %u objects", progress->received_objects,
               progress->total_objects);
    return interrupt_check(NULL) ? 0 : -1;
}

/* libgit2 asks again for as long as it gets an answer. */
static int on_credentials(git_credential **out, const char *url, const char *user, unsigned int allowed, void *context)
{
    (void)url;
    if (((Fetch *)context)->asked++ || !(allowed & GIT_CREDENTIAL_SSH_KEY))
        return GIT_PASSTHROUGH;
    return git_credential_ssh_key_from_agent(out, user ? user : "git");
}

/* With a NULL branch, all branches and tags. */
static bool fetch(Source *source, const char *branch, GError **error)
{
    g_autofree char *heads =
        g_strdup_printf("+refs/heads/%s:refs/heads/%s", branch ? branch : "*", branch ? branch : "*");
    char *specs[] = {heads, "+refs/tags/*:refs/tags/*"};
    g_autofree char *lock_path = cache_path("git", source->repo, ".lock"),
                    *what = g_strconcat("fetch ", source->repo, NULL);
    g_autoptr(FileLock) lock = files_lock(lock_path, LOCK_MODE_WAIT, error);
    g_autoptr(git_remote) remote = NULL;
    git_fetch_options options;
    git_buf head = {0};

    if (!lock)
        return false;
    notify(source->notifier, NOTICE_EVENT, "fetching %s", source->repo);
    git_fetch_options_init(&options, GIT_FETCH_OPTIONS_VERSION);
    options.prune = GIT_FETCH_PRUNE;
    options.update_fetchhead = 0;
    options.download_tags = GIT_REMOTE_DOWNLOAD_TAGS_NONE;
    options.proxy_opts.type = GIT_PROXY_AUTO;
    options.callbacks.transfer_progress = on_transfer;
    options.callbacks.credentials = on_credentials;
    options.callbacks.payload = &(Fetch){source->notifier, 0};
    if (!git_ok(git_remote_create_anonymous(&remote, source->origin, source->url), what, error) ||
        !git_ok(git_remote_fetch(remote, &(git_strarray){specs, branch ? 1 : 2}, &options, NULL), what, error))
        return error_append(error, "\nhint: libgit2 lacks some of git's TLS versions and ssh keys. If git can clone "
                                   "it, give the clone's path.");
    if (branch)
        return true;
    if (git_remote_default_branch(&head, remote) == 0)
        git_repository_set_head(source->origin, head.ptr);
    git_buf_dispose(&head);
    source->url = NULL;
    return true;
}

static git_commit *find_commit(Source *source, const char *rev)
{
    g_autofree char *remote_branch = g_strconcat("refs/remotes/origin/", rev, NULL);
    g_autoptr(git_object) object = NULL;
    git_object *commit = NULL;

    if (git_revparse_single(&object, source->origin, rev) == 0 ||
        git_revparse_single(&object, source->origin, remote_branch) == 0)
        git_object_peel(&commit, object, GIT_OBJECT_COMMIT);
    return (git_commit *)commit;
}

/* A hacker who forgot to commit would otherwise measure the old code, and conclude that the change does nothing. */
static void warn_if_dirty(Source *source, const git_commit *commit)
{
    g_autoptr(git_status_list) changes = NULL;
    git_status_options options = {.version = GIT_STATUS_OPTIONS_VERSION, .flags = GIT_STATUS_OPT_EXCLUDE_SUBMODULES};
    git_oid head;

    if (source->checked_dirty || git_repository_is_bare(source->origin) ||
        git_reference_name_to_id(&head, source->origin, "HEAD") != 0 || !git_oid_equal(&head, git_commit_id(commit)))
        return;
    source->checked_dirty = true;
    if (git_status_list_new(&changes, source->origin, &options) == 0 && git_status_list_entrycount(changes))
        notify(source->notifier, NOTICE_WARNING, "%s has uncommitted changes, which are not built", source->repo);
}

static const char *describe(Source *source, const char *rev, const char *commit)
{
    g_autoptr(git_reference) head = NULL;

    if (source->tarball)
        return arena_printf(source->arena, "%s (sha256 %.12s)",
                            strrchr(source->repo, '/') ? strrchr(source->repo, '/') + 1 : source->repo,
                            source->tarball);
    if (!rev && git_repository_head(&head, source->origin) == 0)
        rev = git_reference_shorthand(head);
    if (!rev || g_str_has_prefix(commit, rev))
        return arena_printf(source->arena, "commit %.12s", commit);
    return arena_printf(source->arena, "%s (%.12s)", rev, commit);
}

static void describe_commit(Source *source, const char *name, const git_commit *commit, Revision *revision)
{
    revision->commit = source->tarball ? NULL : source_id(source, git_commit_id(commit));
    revision->tree = source_id(source, git_commit_tree_id(commit));
    revision->label = describe(source, name, revision->commit);
}

bool source_resolve(Source *source, const char *rev, Revision *revision, GError **error)
{
    if (source->tarball && rev)
        return error_set(error, ERROR_INPUT,
                         "a tarball has no revision \"%s\"\nhint: Leave it out, or use a git repository.", rev);

    g_autofree char *name =
        source->tarball ? g_strconcat("refs/tarballs/", source->tarball, NULL) : g_strdup(rev ? rev : "HEAD");
    g_autoptr(git_commit) commit =
        g_regex_match_simple("^[0-9a-f]{40}$", name, 0, 0) ? find_commit(source, name) : NULL;

    if (!commit && source->url && !fetch(source, NULL, error))
        return false;
    if (!commit && !(commit = find_commit(source, name)))
        return error_set(error, ERROR_INPUT, "%s has no revision \"%s\"", source->repo, name);
    warn_if_dirty(source, commit);
    describe_commit(source, rev, commit, revision);
    return true;
}

/* cfbot commits the patches on master, and merges them into that same commit with --no-ff, as "[CF N] title". */
bool source_commitfest(Source *source, int entry, Revision *base, Revision *tip, GError **error)
{
    g_autofree char *branch = g_strdup_printf("cf/%d", entry), *mark = g_strdup_printf("[CF %d]", entry);
    g_autoptr(git_commit) merge = NULL, master = NULL;

    if (source->url && !fetch(source, branch, error))
        return false;
    if (!(merge = find_commit(source, branch)))
        return error_set(error, ERROR_INPUT,
                         "%s has no branch %s\nhint: The number is the one in the entry's URL, after \"patch/\". cfbot "
                         "makes a branch only once the patches have applied.",
                         source->repo, branch);
    if (git_commit_parentcount(merge) != 2 || !g_str_has_prefix(git_commit_message(merge), mark) ||
        git_graph_descendant_of(source->origin, git_commit_parent_id(merge, 1), git_commit_parent_id(merge, 0)) != 1)
        return error_set(
            error, ERROR_INPUT,
            "branch %s of %s is not as cfbot makes it\ndetail: Its tip should be a merge, titled \"%s\", of "
            "the patches into the commit that they sit on.\nhint: Name both revisions in a matrix.",
            branch, source->repo, mark);
    if (!git_ok(git_commit_parent(&master, merge, 0), "read the branch's base", error))
        return false;
    describe_commit(source, "master", master, base);
    describe_commit(source, branch, merge, tip);
    return strcmp(base->tree, tip->tree) != 0 ||
           error_set(error, ERROR_INPUT, "branch %s of %s changes nothing", branch, source->repo);
}
