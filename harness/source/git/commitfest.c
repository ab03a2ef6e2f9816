/* cfbot's branches, and the commits that their patches sit on. */
#include "harness/source/git/internal.h"

#include <string.h>

#include "harness/base/text.h"

/* In characters. Anyone can write a subject. */
#define LONGEST_SUBJECT 200

typedef struct {
    const char *name;
    git_commit *commit;
} Branch;

/* The full names (char) of the references that match a pattern. This reads the whole folder of loose references. */
static GPtrArray *list_references(Source *source, const char *glob)
{
    GPtrArray *names = arena_list(source->arena);
    git_reference_iterator *iterator = NULL;
    const char *name;

    if (git_reference_iterator_glob_new(&iterator, source->origin, glob) != 0)
        return names;
    while (git_reference_next_name(&name, iterator) == 0)
        g_ptr_array_add(names, arena_copy(source->arena, name));
    git_reference_iterator_free(iterator);
    return names;
}

/*
 * From a branch's name, such as "cf/7", to the list of its references under refs/remotes. They are listed only once,
 * because a sweep asks for thousands. A remote's own name may have slashes, so every ending of a reference is a key.
 */
static GHashTable *remote_branches(Source *source)
{
    if (source->remote_branches)
        return source->remote_branches;
    source->remote_branches = arena_map(source->arena);
    EACH (char, reference, list_references(source, "refs/remotes/*")) {
        for (char *slash = strchr(reference + strlen("refs/remotes/"), '/'); slash; slash = strchr(slash + 1, '/')) {
            GPtrArray *references = g_hash_table_lookup(source->remote_branches, slash + 1);

            if (references)
                g_ptr_array_add(references, reference);
            else
                g_hash_table_insert(source->remote_branches, slash + 1, arena_list_of(source->arena, reference));
        }
    }
    return source->remote_branches;
}

/* Adds nothing unless the reference exists and leads to a commit. */
static void add_branch(Source *source, GPtrArray *branches, const char *full_name)
{
    g_autoptr(git_reference) reference = NULL;
    git_object *commit = NULL;

    if (git_reference_lookup(&reference, source->origin, full_name) != 0 ||
        git_reference_peel(&commit, reference, GIT_OBJECT_COMMIT) != 0)
        return;
    Branch *branch = ARENA_NEW(source->arena, Branch, 1);

    *branch = (Branch){.name = arena_copy(source->arena, git_reference_shorthand(reference)),
                       .commit = arena_own(source->arena, commit, (GDestroyNotify)git_commit_free)};
    g_ptr_array_add(branches, branch);
}

/* The local branch with this name, and then each remote's. */
static GPtrArray *find_branches(Source *source, const char *name)
{
    GPtrArray *branches = arena_list(source->arena);
    g_autofree char *local = g_strconcat("refs/heads/", name, NULL);

    add_branch(source, branches, local);
    EACH (char, reference, g_hash_table_lookup(remote_branches(source), name))
        add_branch(source, branches, reference);
    return branches;
}

/* The local branch, or else the newest of the remotes'. */
static const Branch *choose_branch(Source *source, const char *name)
{
    const GPtrArray *branches = find_branches(source, name);
    const Branch *best = NULL;

    EACH (Branch, branch, branches) {
        if (!best || (strcmp(best->name, name) != 0 && git_commit_time(branch->commit) > git_commit_time(best->commit)))
            best = branch;
    }
    EACH (Branch, branch, branches) {
        if (best && !git_oid_equal(git_commit_id(branch->commit), git_commit_id(best->commit)))
            notify(source->notifier, NOTICE_WARNING, "took branch %s, which differs from %s", best->name, branch->name);
    }
    return best;
}

/* cfbot commits the patches on master, and merges them into that same commit with --no-ff, as "[CF N] title". */
static bool is_cfbot_merge(Source *source, const git_commit *tip, int entry)
{
    g_autofree char *mark = g_strdup_printf("[CF %d]", entry);

    return git_commit_parentcount(tip) == 2 && g_str_has_prefix(git_commit_message(tip), mark) &&
           git_graph_descendant_of(source->origin, git_commit_parent_id(tip, 1), git_commit_parent_id(tip, 0)) == 1;
}

/* The newest commit, by first parents, that cfbot did not make. */
static git_oid below_cfbot(Source *source, git_oid id)
{
    for (;;) {
        g_autoptr(git_commit) commit = NULL;

        if (git_commit_lookup(&commit, source->origin, &id) != 0 || !git_commit_parentcount(commit) ||
            strcmp(git_commit_committer(commit)->name, CFBOT_NAME) != 0)
            return id;
        id = *git_commit_parent_id(commit, 0);
    }
}

/* The newest commit that the branch shares with any master. */
static bool find_fork(Source *source, const Branch *branch, git_oid *fork, bool *empty, GError **error)
{
    const git_oid *tip = git_commit_id(branch->commit);
    size_t least = SIZE_MAX;

    if (source->url && !source_fetch(source, "master", error))
        return false;
    EACH (Branch, master, find_branches(source, "master")) {
        size_t ahead, behind;
        git_oid shared;

        if (git_merge_base(&shared, source->origin, tip, git_commit_id(master->commit)) == 0 &&
            git_graph_ahead_behind(&ahead, &behind, source->origin, tip, &shared) == 0 && ahead < least) {
            least = ahead;
            *fork = shared;
        }
    }
    if (least == SIZE_MAX)
        return error_set(error, ERROR_INPUT,
                         "the base of branch %s of %s is unknown\ndetail: Its tip is not cfbot's, and it shares no "
                         "commit with a branch master.\nhint: Name both revisions in a matrix.",
                         branch->name, source->repo);
    *empty = least == 0;
    if (*empty)
        return error_set(error, ERROR_INPUT,
                         "branch %s of %s has no patches\ndetail: Its tip, %.12s, is a commit of master.\nhint: Give "
                         "the patches from the entry's thread, or if they were committed, name both revisions in a "
                         "matrix.",
                         branch->name, source->repo, git_oid_tostr_s(tip));
    notify(source->notifier, NOTICE_WARNING,
           "branch %s is not as cfbot makes it, so the %zu commit%s that master lacks will count as the patch\nhint: "
           "If that is too many, update master.",
           branch->name, least, plural((gint64)least));
    return true;
}

/* cfbot's subject is "[CF N] v2 - Title", or has no version. */
static void read_subject(Source *source, git_commit *tip, Changes *changes)
{
    g_autoptr(GRegex) regex = g_regex_new("^\\[CF \\d+(?:/\\d+)?\\] *(?:(v[\\w.]{1,30}) - )?(.*)", 0, 0, NULL);
    g_autofree char *whole = text_printable(git_commit_summary(tip) ? git_commit_summary(tip) : "");
    g_autofree char *subject = text_shortened(whole, LONGEST_SUBJECT);
    g_autoptr(GMatchInfo) match = NULL;
    bool found = g_regex_match(regex, g_strdelimit(subject, "\n\t", ' '), 0, &match);

    changes->version = found ? arena_take(source->arena, g_match_info_fetch(match, 1)) : "";
    changes->title = found ? arena_take(source->arena, g_match_info_fetch(match, 2)) : "";
}

bool source_commitfest(Source *source, int entry, Changes *changes, GError **error)
{
    g_autofree char *name = g_strdup_printf("cf/%d", entry);
    g_autoptr(git_commit) master = NULL;

    changes->empty = false;
    if (source->url && !source_fetch(source, name, error))
        return false;
    const Branch *branch = choose_branch(source, name);

    if (!branch) {
        error_set(error, ERROR_INPUT,
                  "%s has no branch %s\nhint: The number is the one in the entry's URL, after \"patch/\". cfbot makes "
                  "a branch only once the patches have applied.",
                  source->repo, name);
        return !source->url &&
               error_append(error, "\nhint: To get it: git fetch " COMMITFEST_REMOTE " %s:%s", name, name);
    }
    const git_oid *top = git_commit_id(branch->commit);
    git_oid fork = is_cfbot_merge(source, branch->commit, entry) ? *git_commit_parent_id(branch->commit, 0)
                                                                 : below_cfbot(source, *top);

    if ((git_oid_equal(&fork, top) && !find_fork(source, branch, &fork, &changes->empty, error)) ||
        !git_ok(git_commit_lookup(&master, source->origin, &fork), "read the branch's base", error))
        return false;
    source_describe(source, "master", master, &changes->base);
    source_describe(source, branch->name, branch->commit, &changes->tip);
    read_subject(source, branch->commit, changes);
    changes->empty = strcmp(changes->base.tree, changes->tip.tree) == 0;
    return !changes->empty ||
           error_set(error, ERROR_INPUT, "branch %s of %s changes nothing", branch->name, source->repo);
}

static int by_number(const void *a, const void *b)
{
    return (*(const int *)a > *(const int *)b) - (*(const int *)a < *(const int *)b);
}

GArray *source_entries(Source *source, GError **error)
{
    if (source->url && !source_fetch(source, NULL, error))
        return NULL;
    GArray *numbers = g_array_new(FALSE, FALSE, sizeof(int));
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    GPtrArray *references = list_references(source, "refs/heads/cf/*");

    g_ptr_array_extend(references, list_references(source, "refs/remotes/*/cf/*"), NULL, NULL);
    EACH (char, reference, references) {
        gint64 number;

        if (g_ascii_string_to_signed(g_strrstr(reference, "/cf/") + strlen("/cf/"), 10, 1, G_MAXINT, &number, NULL) &&
            g_hash_table_add(seen, GINT_TO_POINTER(number)))
            g_array_append_val(numbers, (int){(int)number});
    }
    g_array_sort(numbers, by_number);
    return numbers;
}
