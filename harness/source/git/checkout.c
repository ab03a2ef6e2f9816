/* Opens the user's own repository. It may use features of git that are newer than libgit2. */
#include "harness/source/git/internal.h"

#include <string.h>

static const struct {
    const char *extension, *cause, *remedy;
} unreadable[] = {
    {"extensions.refstorage", "keeps its branches in the reftable format",
     "Convert it with \"git refs migrate --ref-format=files\", or give a copy made with \"git clone --bare "
     "--ref-format=files\"."},
    {"extensions.objectformat", "names its objects by SHA-256",
     "Give a clone of PostgreSQL's own repository, or a tarball made with \"git archive\"."},
};

bool source_open_checkout(Source *source, const char *path, GError **error)
{
    /* These repository extensions do not change how objects and branches are read. A sparse checkout sets the first. */
    static const char *const harmless[] = {"worktreeconfig", "relativeworktrees", "preciousobjects", "partialclone"};

    git_libgit2_opts(GIT_OPT_SET_EXTENSIONS, harmless, G_N_ELEMENTS(harmless));
    if (git_repository_open_ext(&source->origin, path, 0, NULL) == 0)
        return true;
    const char *cause = git_error_last()->message;

    for (size_t i = 0; i < G_N_ELEMENTS(unreadable); i++) {
        if (strstr(cause, unreadable[i].extension))
            return error_set(error, ERROR_INPUT, "%s %s, which libgit2 cannot read\nhint: %s", source->repo,
                             unreadable[i].cause, unreadable[i].remedy);
    }
    if (strstr(cause, "unsupported extension"))
        return error_set(error, ERROR_INPUT,
                         "%s uses a feature of git that libgit2 lacks\ndetail: libgit2 says: %s.\nhint: Give a copy "
                         "made with \"git clone --bare\".",
                         source->repo, cause);
    return error_set(error, ERROR_INPUT,
                     "%s is not a git repository\ndetail: libgit2 says: %s.\n"
                     "hint: Give a checkout, a git URL or a release tarball.",
                     source->repo, cause);
}

/* libgit2 reads no index that is split, is sparse or has no checksum. Returns false if git cannot tell either. */
static bool ask_git(const char *folder, bool *dirty)
{
    const char *argv[] = {"git",  "--no-optional-locks", "-c", "core.fsmonitor=", "status", "--porcelain",
                          "-uno", "--ignore-submodules", NULL};
    g_autofree char *changes = NULL;
    int status;

    if (!g_spawn_sync(folder, (char **)argv, NULL, G_SPAWN_SEARCH_PATH | G_SPAWN_STDERR_TO_DEV_NULL, NULL, NULL,
                      &changes, NULL, &status, NULL) ||
        status != 0)
        return false;
    *dirty = *changes;
    return true;
}

/* libgit2 takes the files that a sparse checkout leaves out for deleted ones. */
static bool has_changes(git_repository *repository, git_status_list *changes)
{
    g_autoptr(git_index) index = NULL;

    git_repository_index(&index, repository);
    for (size_t i = 0; i < git_status_list_entrycount(changes); i++) {
        const git_status_entry *change = git_status_byindex(changes, i);
        const git_index_entry *entry = index && change->status == GIT_STATUS_WT_DELETED
                                           ? git_index_get_bypath(index, change->index_to_workdir->old_file.path, 0)
                                           : NULL;

        if (!entry || !(entry->flags_extended & GIT_INDEX_ENTRY_SKIP_WORKTREE))
            return true;
    }
    return false;
}

void source_warn_if_dirty(Source *source, const git_commit *commit)
{
    g_autoptr(git_status_list) changes = NULL;
    git_status_options options = {.version = GIT_STATUS_OPTIONS_VERSION, .flags = GIT_STATUS_OPT_EXCLUDE_SUBMODULES};
    git_oid head;
    bool dirty = false;

    if (source->checked_dirty || git_repository_is_bare(source->origin) ||
        git_reference_name_to_id(&head, source->origin, "HEAD") != 0 || !git_oid_equal(&head, git_commit_id(commit)))
        return;
    source->checked_dirty = true;
    if (git_status_list_new(&changes, source->origin, &options) == 0)
        dirty = has_changes(source->origin, changes);
    else if (!ask_git(git_repository_workdir(source->origin), &dirty))
        notify(source->notifier, NOTICE_WARNING,
               "could not tell whether %s has uncommitted changes, which would not be built\ndetail: libgit2 cannot "
               "read its index, and \"git status\" failed.",
               source->repo);
    if (dirty)
        notify(source->notifier, NOTICE_WARNING, "%s has uncommitted changes, which are not built", source->repo);
}
