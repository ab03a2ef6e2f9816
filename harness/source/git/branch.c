/* A hacker's own changes: a branch, a commit, and work that is not committed yet. */
#include "harness/source/git/internal.h"

#include <stdlib.h>
#include <string.h>

#include "harness/base/text.h"
#include "harness/source/patch/merge.h"

/* A file that git does not know yet counts only if it can be part of the source. */
#define NEW_SOURCE_FILE "(\\.([chly]|cpp|dat|sql|control|p[lm]|mk|in)|/Makefile|/meson\\.build)$"
#define POSTGRES_PLACE "^(src|contrib)/"
#define EXTENSION_PLACE "(?<!\\.sql)$|(^|/)sql/|--"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(git_repository, git_repository_free)

/* Sets the base to the newest commit that `tip` shares with `upstream`, and counts the commits since. */
static bool find_merge_base(Source *source, const char *name, const char *tip, const char *upstream, Changes *changes,
                            size_t *commits, GError **error)
{
    g_autoptr(git_commit) commit = NULL;
    Revision other;
    git_oid ours, theirs, shared;
    size_t behind;

    if (!source_resolve(source, upstream, &other, error))
        return false;
    upstream = upstream ? upstream : "HEAD";
    git_oid_fromstr(&ours, tip);
    git_oid_fromstr(&theirs, other.commit);
    if (git_merge_base(&shared, source->origin, &ours, &theirs) != 0)
        return error_set(error, ERROR_INPUT,
                         "%s shares no commit with %s\nhint: Name the branch that it started from "
                         "with --base.",
                         name, upstream);
    if (!git_ok(git_commit_lookup(&commit, source->origin, &shared), "read the merge base", error) ||
        !git_ok(git_graph_ahead_behind(commits, &behind, source->origin, &ours, &shared), "count commits", error))
        return false;
    source_describe(source, upstream, commit, &changes->base);
    return true;
}

bool source_branch(Source *source, const char *branch, const char *upstream, Changes *changes, GError **error)
{
    size_t commits = 0;

    if (!source_resolve(source, branch, &changes->tip, error))
        return false;
    for (const char *const *name = (const char *const[]){"master", "main", NULL}; *name && !upstream; name++)
        upstream = source_resolve(source, *name, &(Revision){0}, NULL) ? *name : NULL;
    if (!find_merge_base(source, branch, changes->tip.commit, upstream, changes, &commits, error))
        return false;
    changes->version = "";
    changes->title = arena_printf(source->arena, "%s%s, %zu commit%s",
                                  g_str_has_prefix(changes->tip.label, "commit ") ? "" : "branch ", changes->tip.label,
                                  commits, plural((gint64)commits));
    return commits > 0 ||
           error_set(error, ERROR_INPUT,
                     "%s has no commit that %s lacks\nhint: Name the commit that it started from with --base.", branch,
                     upstream ? upstream : "HEAD");
}

static bool find_range(Source *source, const char *name, const char *dots, Changes *changes, GError **error)
{
    g_autofree char *first = g_strndup(name, (gsize)(dots - name));
    size_t commits = 0;

    if (!source_resolve(source, dots[2] ? dots + 2 : NULL, &changes->tip, error) ||
        !find_merge_base(source, name, changes->tip.commit, *first ? first : NULL, changes, &commits, error))
        return false;
    /* The base is the range's first end only if that is an ancestor of the second. */
    changes->base.label = arena_printf(source->arena, "commit %.12s", changes->base.commit);
    changes->version = arena_printf(source->arena, "%.12s..%.12s", changes->base.commit, changes->tip.commit);
    changes->title =
        arena_printf(source->arena, "the %zu commit%s of %s", commits, plural((gint64)commits), changes->version);
    return commits > 0 ||
           error_set(error, ERROR_INPUT, "range %s has no commits\nhint: The older commit comes first.", name);
}

bool source_commit(Source *source, const char *name, Changes *changes, GError **error)
{
    g_autoptr(git_commit) commit = NULL, parent = NULL;
    git_oid id;

    if (strstr(name, ".."))
        return find_range(source, name, strstr(name, ".."), changes, error);
    if (!source_resolve(source, name, &changes->tip, error))
        return false;
    git_oid_fromstr(&id, changes->tip.commit);
    if (!git_ok(git_commit_lookup(&commit, source->origin, &id), "read the commit", error))
        return false;
    if (git_commit_parent(&parent, commit, 0) != 0)
        return error_set(error, ERROR_INPUT,
                         "%s has no parent in %s\nhint: A shallow clone needs \"git fetch --deepen\".",
                         changes->tip.label, source->repo);
    g_autofree char *subject = text_printable(or_empty(git_commit_summary(commit)));

    source_describe(source, source_id(source, git_commit_id(parent)), parent, &changes->base);
    changes->version = arena_printf(source->arena, "%.12s", changes->tip.commit);
    changes->title = arena_printf(source->arena, "commit %s (\"%s\")", changes->version, subject);
    return true;
}

const char *source_folder(Source *source)
{
    const char *top = git_repository_workdir(source->origin);
    g_autofree char *real = top ? realpath(source->repo, NULL) : NULL;

    return real && g_str_has_prefix(real, top) ? arena_copy(source->arena, real + strlen(top)) : "";
}

/* libgit2 takes the files that a sparse checkout leaves out for deleted ones. */
static bool is_left_out(git_index *index, const git_diff_delta *delta)
{
    const git_index_entry *entry = git_index_get_bypath(index, delta->old_file.path, 0);

    return delta->status == GIT_DELTA_DELETED && entry && entry->flags_extended & GIT_INDEX_ENTRY_SKIP_WORKTREE;
}

/* An extension may have its source in any folder. Its own SQL is in "sql", or has a version in its name. */
static bool is_stray(const git_diff_delta *delta, bool is_postgres)
{
    const char *name = delta->new_file.path;

    return delta->status == GIT_DELTA_UNTRACKED &&
           !(g_regex_match_simple(NEW_SOURCE_FILE, name, G_REGEX_RAW, 0) &&
             g_regex_match_simple(is_postgres ? POSTGRES_PLACE : EXTENSION_PLACE, name, G_REGEX_RAW, 0));
}

static bool add_update(Source *source, git_repository *work, const git_diff_delta *delta, GArray *updates,
                       GError **error)
{
    const char *name = delta->new_file.path;
    g_autofree char *path = g_build_filename(git_repository_workdir(work), name, NULL);
    git_tree_update update = {GIT_TREE_UPDATE_REMOVE, .filemode = delta->new_file.mode, .path = name};

    if (delta->status == GIT_DELTA_CONFLICTED)
        return error_set(error, ERROR_INPUT, "%s has a conflict that is not resolved", path);
    if (delta->status == GIT_DELTA_UNTRACKED)
        notify(source->notifier, NOTICE_EVENT, "taking %s, which git does not know yet", name);
    if (delta->status != GIT_DELTA_DELETED) {
        update.action = GIT_TREE_UPDATE_UPSERT;
        if (!git_ok(git_blob_create_from_disk(&update.id, source->store, path), "read the work tree", error))
            return false;
    }
    g_array_append_val(updates, update);
    return true;
}

static const char *read_work_tree(Source *source, git_repository *work, git_commit *head, GError **error)
{
    static const char what[] = "read the work tree";
    git_diff_options options = {GIT_DIFF_OPTIONS_VERSION,
                                GIT_DIFF_INCLUDE_UNTRACKED | GIT_DIFF_RECURSE_UNTRACKED_DIRS |
                                    GIT_DIFF_IGNORE_SUBMODULES | GIT_DIFF_INCLUDE_TYPECHANGE,
                                .context_lines = 0};
    g_autoptr(GArray) updates = g_array_new(FALSE, FALSE, sizeof(git_tree_update));
    g_autoptr(git_tree) theirs = NULL, ours = source_tree(source, source_id(source, git_commit_tree_id(head)), error);
    g_autoptr(git_index) index = NULL;
    g_autoptr(git_diff) diff = NULL;
    git_oid id;

    if (!ours || !git_ok(git_commit_tree(&theirs, head), what, error))
        return NULL;
    if (!git_ok(git_repository_index(&index, work), what, error) ||
        !git_ok(git_diff_tree_to_workdir_with_index(&diff, work, theirs, &options), what, error)) {
        error_append(
            error, "\nhint: libgit2 reads no split or sparse index. Give the output of \"git diff HEAD\" as a patch.");
        return NULL;
    }
    bool is_postgres = source_has(source, source_id(source, git_commit_tree_id(head)), "src/backend");

    for (size_t i = 0; i < git_diff_num_deltas(diff); i++) {
        const git_diff_delta *delta = git_diff_get_delta(diff, i);

        if (!is_left_out(index, delta) && !is_stray(delta, is_postgres) &&
            !add_update(source, work, delta, updates, error))
            return NULL;
    }
    return git_ok(git_tree_create_updated(&id, source->store, ours, updates->len,
                                          (git_tree_update *)(void *)updates->data),
                  what, error)
               ? source_id(source, &id)
               : NULL;
}

bool source_worktree(Source *source, const char *path, const char *upstream, Changes *changes, GError **error)
{
    g_autoptr(git_repository) other = NULL;
    g_autoptr(git_object) head = NULL;
    size_t commits = 0;

    source->checked_dirty = true;
    if (path && git_repository_open_ext(&other, path, 0, NULL) != 0)
        return error_set(error, ERROR_INPUT, "%s is not a work tree\ndetail: libgit2 says: %s.", path,
                         git_error_last()->message);
    git_repository *work = path ? other : source->origin;

    if (git_repository_is_bare(work))
        return error_set(error, ERROR_INPUT, "%s has no work tree\nhint: Give your own checkout with --repo.",
                         path ? path : source->repo);
    if (!git_ok(git_revparse_single(&head, work, "HEAD^{commit}"), "find the work tree's HEAD", error))
        return false;
    const char *commit = source_id(source, git_object_id(head));

    if (!source_resolve(source, commit, &changes->base, error))
        return error_append(error, "\ndetail: That is the work tree's HEAD, which must be in the same repository.");
    if (upstream && !find_merge_base(source, "the work tree", commit, upstream, changes, &commits, error))
        return false;
    changes->tip.tree = read_work_tree(source, work, (git_commit *)head, error);
    if (!changes->tip.tree)
        return false;
    changes->head = commit;
    changes->version = "";
    changes->title =
        commits ? arena_printf(source->arena, "%zu commit%s and uncommitted work", commits, plural((gint64)commits))
                : "uncommitted work";
    return strcmp(changes->tip.tree, changes->base.tree) != 0 ||
           error_set(error, ERROR_INPUT,
                     "the work tree has no changes from %s\nhint: For committed work, use --branch.",
                     changes->base.label);
}

const char *source_rebase(Source *source, const Changes *changes, const Revision *base)
{
    return strcmp(changes->base.tree, base->tree) == 0
               ? changes->tip.tree
               : merge_trees(source, changes->base.tree, base->tree, changes->tip.tree);
}
