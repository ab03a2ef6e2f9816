/* Whether a commit is PostgreSQL's own, or has the patches of a commitfest entry. */
#include "harness/source/git/internal.h"

#include <string.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(git_revwalk, git_revwalk_free)

/* The tips (git_oid) of the branches that match. */
static void add_tips(Source *source, const char *glob, GArray *tips)
{
    git_reference_iterator *iterator = NULL;
    git_reference *next;

    git_reference_iterator_glob_new(&iterator, source->origin, glob);
    while (iterator && git_reference_next(&next, iterator) == 0) {
        g_autoptr(git_reference) reference = next;
        g_autoptr(git_object) commit = NULL;

        if (git_reference_peel(&commit, reference, GIT_OBJECT_COMMIT) == 0)
            g_array_append_vals(tips, git_object_id(commit), 1);
    }
    git_reference_iterator_free(iterator);
}

/* cfbot merges an entry into the master of that day. Sets `master` to that, if this is such a merge. */
static bool is_entry_merge(Source *source, const git_oid *id, git_oid *master)
{
    g_autoptr(git_commit) commit = NULL;

    if (git_commit_lookup(&commit, source->origin, id) != 0 || git_commit_parentcount(commit) != 2 ||
        !g_str_has_prefix(git_commit_message(commit), "[CF "))
        return false;
    *master = *git_commit_parent_id(commit, 0);
    return git_graph_descendant_of(source->origin, git_commit_parent_id(commit, 1), master) == 1;
}

/* The ids of the commits that are ancestors of these tips and not of upstream. If the walk fails, the tips' own ids. */
static GHashTable *commits_beyond(Source *source, const git_oid *tips, guint count, const GArray *upstream)
{
    GHashTable *ids = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(git_revwalk) walk = NULL;
    int result = git_revwalk_new(&walk, source->origin);
    git_oid id;

    for (guint i = 0; result == 0 && i < count; i++)
        result = git_revwalk_push(walk, &tips[i]);
    for (guint i = 0; result == 0 && i < upstream->len; i++)
        result = git_revwalk_hide(walk, &g_array_index(upstream, git_oid, i));
    while (result == 0 && (result = git_revwalk_next(&id, walk)) == 0)
        g_hash_table_add(ids, g_strdup(git_oid_tostr_s(&id)));
    for (guint i = 0; result != GIT_ITEROVER && i < count; i++)
        g_hash_table_add(ids, g_strdup(git_oid_tostr_s(&tips[i])));
    return ids;
}

static gboolean is_of_entry(void *text, void *unused, void *context)
{
    Source *source = context;
    g_autoptr(git_commit) commit = NULL;
    git_oid id, master;

    (void)unused;
    git_oid_fromstr(&id, text);
    return g_hash_table_contains(source->entry_commits, text) || is_entry_merge(source, &id, &master) ||
           (git_commit_lookup(&commit, source->origin, &id) == 0 &&
            strcmp(git_commit_committer(commit)->name, CFBOT_NAME) == 0);
}

static void find_entry_commits(Source *source, const GArray *tips)
{
    source->entry_commits = arena_own(
        source->arena, commits_beyond(source, (git_oid *)(void *)tips->data, tips->len, source->upstream_tips),
        (GDestroyNotify)g_hash_table_unref);
}

/* The user may have merged an entry into a master of their own, which is then no longer upstream's. */
static void add_local_masters(Source *source)
{
    g_autoptr(GArray) tips = g_array_new(FALSE, FALSE, sizeof(git_oid));
    guint known = source->upstream_tips->len;

    add_tips(source, "refs/heads/master", tips);
    add_tips(source, "refs/heads/main", tips);
    for (guint i = 0; i < tips->len; i++) {
        const git_oid *tip = &g_array_index(tips, git_oid, i);
        g_autoptr(GHashTable) own = known ? commits_beyond(source, tip, 1, source->upstream_tips) : NULL;

        if (!own || !g_hash_table_find(own, is_of_entry, source))
            g_array_append_vals(source->upstream_tips, tip, 1);
    }
}

static void read_branches(Source *source)
{
    g_autoptr(GArray) entries = g_array_new(FALSE, FALSE, sizeof(git_oid)),
                      merges = g_array_new(FALSE, FALSE, sizeof(git_oid));
    GArray *upstream = source->upstream_tips =
        arena_own(source->arena, g_array_new(FALSE, FALSE, sizeof(git_oid)), (GDestroyNotify)g_array_unref);

    add_tips(source, "refs/cf/[0-9]*", entries);
    add_tips(source, "refs/*/cf/[0-9]*", entries);
    add_tips(source, "refs/remotes/origin/master", upstream);
    add_tips(source, "refs/remotes/origin/main", upstream);
    for (guint i = 0; i < entries->len; i++) {
        git_oid master;

        if (is_entry_merge(source, &g_array_index(entries, git_oid, i), &master)) {
            g_array_append_val(merges, g_array_index(entries, git_oid, i));
            g_array_append_val(upstream, master);
        }
    }
    /* A merge shows by itself which commits are the entry's. Any other branch has those that upstream lacks. */
    find_entry_commits(source, merges);
    add_local_masters(source);
    add_tips(source, "refs/heads/REL_*_STABLE", upstream);
    add_tips(source, "refs/remotes/origin/REL_*_STABLE", upstream);
    find_entry_commits(source, entries);
}

Lineage source_lineage(Source *source, const char *commit)
{
    git_oid id;

    if (!source->upstream_tips)
        read_branches(source);
    git_oid_fromstr(&id, commit);
    g_autoptr(GHashTable) own = commits_beyond(source, &id, 1, source->upstream_tips);

    if (!g_hash_table_size(own))
        return LINEAGE_UPSTREAM;
    return g_hash_table_find(own, is_of_entry, source) ? LINEAGE_ENTRY : LINEAGE_OTHER;
}
