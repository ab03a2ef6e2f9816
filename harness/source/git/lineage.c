/* Whether a commit is PostgreSQL's own, or has the patches of a commitfest entry. */
#include "harness/source/git/internal.h"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(git_revwalk, git_revwalk_free)

static const char *const upstream_branches[] = {"master", "main", "REL_*_STABLE", NULL};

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

/* cfbot merges an entry into the master of that day, which may be newer than any master of this repository. */
static GArray *find_upstream(Source *source, const GArray *entries)
{
    GArray *tips = g_array_new(FALSE, FALSE, sizeof(git_oid));

    for (const char *const *branch = upstream_branches; *branch; branch++) {
        g_autofree char *local = g_strconcat("refs/heads/", *branch, NULL),
                        *remote = g_strconcat("refs/remotes/origin/", *branch, NULL);

        add_tips(source, local, tips);
        add_tips(source, remote, tips);
    }
    for (guint i = 0; i < entries->len; i++) {
        g_autoptr(git_commit) tip = NULL;

        if (git_commit_lookup(&tip, source->origin, &g_array_index(entries, git_oid, i)) == 0 &&
            git_commit_parentcount(tip) == 2 && g_str_has_prefix(git_commit_message(tip), "[CF ") &&
            git_graph_descendant_of(source->origin, git_commit_parent_id(tip, 1), git_commit_parent_id(tip, 0)) == 1)
            g_array_append_vals(tips, git_commit_parent_id(tip, 0), 1);
    }
    return tips;
}

/* The ids of the commits that lead to these tips and not to upstream. Whatever cannot be walked stands for itself. */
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

static gboolean is_in(void *id, void *unused, void *set)
{
    (void)unused;
    return g_hash_table_contains(set, id);
}

static void read_branches(Source *source)
{
    g_autoptr(GArray) entries = g_array_new(FALSE, FALSE, sizeof(git_oid));

    add_tips(source, "refs/*/cf/[0-9]*", entries);
    source->upstream_tips = arena_own(source->arena, find_upstream(source, entries), (GDestroyNotify)g_array_unref);
    source->entry_commits = arena_own(
        source->arena, commits_beyond(source, (git_oid *)(void *)entries->data, entries->len, source->upstream_tips),
        (GDestroyNotify)g_hash_table_unref);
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
    return g_hash_table_find(own, is_in, source->entry_commits) ? LINEAGE_ENTRY : LINEAGE_OTHER;
}
