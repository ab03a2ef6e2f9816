/* Reading, changing and comparing trees. */
#include "harness/source/git/internal.h"

#include <string.h>

const char *source_id(Source *source, const git_oid *oid)
{
    return arena_copy(source->arena, git_oid_tostr_s(oid));
}

git_tree *source_tree(Source *source, const char *tree, GError **error)
{
    git_tree *object = NULL;
    git_oid id;

    if (git_ok(git_oid_fromstr(&id, tree), "read a tree", error))
        git_ok(git_tree_lookup(&object, source->store, &id), "read a tree", error);
    return object;
}

git_tree_entry *source_entry(Source *source, const char *tree, const char *path)
{
    g_autoptr(git_tree) object = source_tree(source, tree, NULL);
    git_tree_entry *entry = NULL;

    return object && git_tree_entry_bypath(&entry, object, path) == 0 ? entry : NULL;
}

bool source_has(Source *source, const char *tree, const char *path)
{
    g_autoptr(git_tree_entry) entry = source_entry(source, tree, path);

    return entry != NULL;
}

GString *source_read(Source *source, const char *tree, const char *path)
{
    g_autoptr(git_tree_entry) entry = source_entry(source, tree, path);
    g_autoptr(git_blob) blob = NULL;

    if (!entry || git_blob_lookup(&blob, source->store, git_tree_entry_id(entry)) < 0)
        return NULL;
    return g_string_new_len(git_blob_rawcontent(blob), (gssize)git_blob_rawsize(blob));
}

typedef struct {
    Source *source;
    bool (*wanted)(const char *path);
    void (*visit)(const char *path, const GString *content, void *context);
    void *context;
} FileWalk;

static int visit_file(const char *folder, const git_tree_entry *entry, void *context)
{
    const FileWalk *walk = context;
    g_autofree char *path = g_strconcat(folder, git_tree_entry_name(entry), NULL);
    g_autoptr(git_blob) blob = NULL;

    if (git_tree_entry_type(entry) != GIT_OBJECT_BLOB || !walk->wanted(path))
        return 0;
    if (git_blob_lookup(&blob, walk->source->store, git_tree_entry_id(entry)) < 0)
        return -1;
    g_autoptr(GString) content = g_string_new_len(git_blob_rawcontent(blob), (gssize)git_blob_rawsize(blob));

    walk->visit(path, content, walk->context);
    return 0;
}

bool source_each_file(Source *source, const char *tree, bool (*wanted)(const char *path),
                      void (*visit)(const char *path, const GString *content, void *context), void *context,
                      GError **error)
{
    g_autoptr(git_tree) object = source_tree(source, tree, error);
    FileWalk walk = {.source = source, .wanted = wanted, .visit = visit, .context = context};

    return object && git_ok(git_tree_walk(object, GIT_TREEWALK_PRE, visit_file, &walk), "read a tree's files", error);
}

const char *source_find_tree(Source *source, const char *start)
{
    g_autoptr(git_tree) tree = NULL;
    git_oid id;

    if (git_oid_fromstrp(&id, start) < 0 || git_tree_lookup_prefix(&tree, source->store, &id, strlen(start)) < 0)
        return NULL;
    return source_id(source, git_tree_id(tree));
}

GBytes *source_blob(Source *source, const char *id)
{
    git_blob *blob = NULL;
    git_oid start;

    if (git_oid_fromstrp(&start, id) < 0 || git_blob_lookup_prefix(&blob, source->store, &start, strlen(id)) < 0)
        return NULL;
    return g_bytes_new_with_free_func(git_blob_rawcontent(blob), (gsize)git_blob_rawsize(blob),
                                      (GDestroyNotify)git_blob_free, blob);
}

const char *source_write(Source *source, const char *tree, const char *path, const GString *content, GError **error)
{
    g_autoptr(git_tree_entry) entry = source_entry(source, tree, path);
    git_tree_update update = {.action = GIT_TREE_UPDATE_UPSERT,
                              .filemode = entry ? git_tree_entry_filemode(entry) : GIT_FILEMODE_BLOB,
                              .path = path};
    g_autoptr(git_tree) old = source_tree(source, tree, error);
    g_autofree char *what = g_strconcat("change ", path, NULL);
    git_oid id;

    if (!old ||
        !git_ok(git_blob_create_from_buffer(&update.id, source->store, content->str, content->len), what, error) ||
        !git_ok(git_tree_create_updated(&id, source->store, old, 1, &update), what, error))
        return NULL;
    return source_id(source, &id);
}

/* libgit2 gives an empty file the two lines that announce hunks, and then no hunk. git leaves those lines out. */
static void drop_empty_headers(GString *diff)
{
    g_autoptr(GRegex) header = g_regex_new("\\nindex .*\\n(--- .*\\n\\+\\+\\+ .*\\n)(?!@@ )", G_REGEX_RAW, 0, NULL);

    for (int start = 0, end;;) {
        g_autoptr(GMatchInfo) match = NULL;

        if (!g_regex_match_full(header, diff->str, (gssize)diff->len, start, 0, &match, NULL))
            return;
        g_match_info_fetch_pos(match, 1, &start, &end);
        g_string_erase(diff, start, end - start);
    }
}

GString *source_diff(Source *source, const char *from, const char *to, GError **error)
{
    git_diff_options options = {
        .version = GIT_DIFF_OPTIONS_VERSION, .flags = GIT_DIFF_SHOW_BINARY, .context_lines = 3, .id_abbrev = 40};
    g_autoptr(git_tree) old = source_tree(source, from, error), new = old ? source_tree(source, to, error) : NULL;
    g_autoptr(git_diff) diff = NULL;
    git_buf text = {0};

    if (!new || !git_ok(git_diff_tree_to_tree(&diff, source->store, old, new, &options), "compare two trees", error) ||
        !git_ok(git_diff_to_buf(&text, diff, GIT_DIFF_FORMAT_PATCH), "print a diff", error))
        return NULL;
    GString *result = g_string_new_len(text.ptr, (gssize)text.size);

    git_buf_dispose(&text);
    drop_empty_headers(result);
    return result;
}

int source_release(Source *source, const char *tree)
{
    static const char mark[] = "\nPACKAGE_VERSION='";
    g_autoptr(GString) configure = source_read(source, tree, "configure");
    const char *version = configure ? strstr(configure->str, mark) : NULL;

    return version ? (int)g_ascii_strtoll(version + strlen(mark), NULL, 10) : 0;
}
