/* Opening a source, and finding its revisions. */
#include "harness/source/git/internal.h"

#include <git2/sys/mempack.h>
#include <git2/sys/odb_backend.h>
#include <string.h>

#include "harness/base/text.h"

#define DEFAULT_STALL_SECONDS 60
#define DEFAULT_TOTAL_SECONDS (6 * 3600)

bool git_ok(int result, const char *what, GError **error)
{
    if (result >= 0)
        return true;
    const git_error *cause = git_error_last();

    return interrupt_check(error) &&
           error_set(error, ERROR_FAILED, "could not %s: %s", what, cause ? cause->message : "unknown error");
}

static bool open_origin(Source *source, const char *repo, GError **error)
{
    if (g_regex_match_simple("^https?://.*\\.(tar(\\.[a-z0-9]+)?|tgz|tbz2?)(\\?.*)?$", repo, 0, 0))
        return source_download_tarball(source, repo, error);
    if (matrix_is_url(repo)) {
        source->url = arena_copy(source->arena, repo);
        return source_open_cache(source, source->repo, error);
    }
    if (g_file_test(repo, G_FILE_TEST_IS_REGULAR))
        return source_import_tarball(source, repo, error);
    if (!g_file_test(repo, G_FILE_TEST_EXISTS))
        return error_set(error, ERROR_INPUT, "source %s does not exist", source->repo);
    return source_open_checkout(source, repo, error);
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
    return source_open_within(repo, (SourceLimits){DEFAULT_STALL_SECONDS, DEFAULT_TOTAL_SECONDS}, notifier, error);
}

Source *source_open_within(const char *repo, SourceLimits limits, const Notifier *notifier, GError **error)
{
    g_autoptr(Source) source = g_new0(Source, 1);

    git_libgit2_init();
    /* libgit2's owner check guards against a repository's hooks and settings, and pgjoust uses none of those. */
    git_libgit2_opts(GIT_OPT_SET_OWNER_VALIDATION, 0);
    /* Mapped parts of a pack would take memory from the trials, so they are kept small. */
    git_libgit2_opts(GIT_OPT_SET_MWINDOW_SIZE, (size_t)512 << 10);
    git_libgit2_opts(GIT_OPT_SET_MWINDOW_MAPPED_LIMIT, (size_t)4 << 20);
    g_mutex_init(&source->lock);
    source->arena = arena_new();
    source->notifier = notifier;
    source->limits = limits;
    source->repo = arena_take(source->arena, text_without_credentials(repo));
    source->said = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    source->data_hashes = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    source->guc_tables = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    return open_origin(source, repo, error) && open_store(source, error) ? g_steal_pointer(&source) : NULL;
}

void source_free(Source *source)
{
    if (!source)
        return;
    arena_free(source->arena); /* first, since it may hold the repositories' objects */
    git_repository_free(source->store);
    git_repository_free(source->origin);
    g_hash_table_unref(source->said);
    g_hash_table_unref(source->data_hashes);
    g_hash_table_unref(source->guc_tables);
    g_mutex_clear(&source->lock);
    g_free(source);
    git_libgit2_shutdown();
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

void source_describe(Source *source, const char *name, const git_commit *commit, Revision *revision)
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
        g_regex_match_simple("^[0-9a-f]{12,40}$", name, 0, 0) ? find_commit(source, name) : NULL;

    if (!commit && source->url && !source_fetch(source, NULL, error))
        return false;
    if (!commit)
        commit = find_commit(source, name);
    if (!commit)
        return error_set(error, ERROR_INPUT, "%s has no revision \"%s\"", source->repo, name);
    source_warn_if_dirty(source, commit);
    source_describe(source, rev, commit, revision);
    return true;
}
