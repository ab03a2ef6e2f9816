/* Lists the commits of a range, for bisect. */
#include "harness/source/git/internal.h"

#include "harness/base/text.h"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(git_revwalk, git_revwalk_free)

static void add_commit(Source *source, GPtrArray *commits, git_commit *found)
{
    Commit *commit = ARENA_NEW(source->arena, Commit, 1);
    const char *subject = git_commit_summary(found);

    *commit =
        (Commit){source_id(source, git_commit_id(found)), arena_take(source->arena, text_printable(or_empty(subject)))};
    g_ptr_array_add(commits, commit);
}

static bool start_walk(Source *source, git_revwalk **walk, const char *first, const char *last, GError **error)
{
    static const char what[] = "walk the history";
    git_oid from, to;

    return git_ok(git_oid_fromstr(&from, first), what, error) && git_ok(git_oid_fromstr(&to, last), what, error) &&
           git_ok(git_revwalk_new(walk, source->origin), what, error) &&
           git_ok(git_revwalk_sorting(*walk, GIT_SORT_TOPOLOGICAL | GIT_SORT_REVERSE), what, error) &&
           git_ok(git_revwalk_simplify_first_parent(*walk), what, error) &&
           git_ok(git_revwalk_push(*walk, &to), what, error) && git_ok(git_revwalk_hide(*walk, &from), what, error);
}

const GPtrArray *source_commits(Source *source, const char *first, const char *last, GError **error)
{
    g_autoptr(git_revwalk) walk = NULL;
    GPtrArray *commits = arena_list(source->arena);
    git_oid id;
    int status;

    if (!start_walk(source, &walk, first, last, error))
        return NULL;
    while ((status = git_revwalk_next(&id, walk)) == 0) {
        g_autoptr(git_commit) commit = NULL, parent = NULL;

        if (!git_ok(git_commit_lookup(&commit, source->origin, &id), "read a commit", error))
            return NULL;
        if (!commits->len && git_commit_parent(&parent, commit, 0) != 0) {
            error_set(error, ERROR_INPUT, "commits %.12s and %.12s have no common history", first, last);
            return NULL;
        }
        if (parent)
            add_commit(source, commits, parent);
        add_commit(source, commits, commit);
    }
    if (status != GIT_ITEROVER && !git_ok(status, "walk the history", error))
        error_append(error, "\nhint: A shallow clone needs \"git fetch --unshallow\".");
    else if (!commits->len)
        error_set(error, ERROR_INPUT, "commit %.12s does not come after %.12s", last, first);
    else
        return commits;
    return NULL;
}
