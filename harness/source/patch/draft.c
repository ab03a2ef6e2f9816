#include "harness/source/patch/draft.h"

#include <string.h>

/* Limits on the changed files in memory, and on the sum of all changes. All of PostgreSQL's C code is about 50 MB. */
#define MAX_HELD_MB 96
#define MAX_WRITTEN_MB 384

typedef struct {
    DraftFile file;
    const Section *section;
} Change;

struct Draft {
    Source *source;
    git_index *index;    /* the tree that it started from, until it is finished */
    GTree *changes;      /* Change, by path */
    GHashTable *by_name; /* the index's paths (GPtrArray) by their last part; made on first use */
    gsize held, written;
};

void draft_file_clear(DraftFile *file)
{
    g_clear_pointer(&file->content, g_bytes_unref);
}

static void free_change(void *change)
{
    draft_file_clear(&((Change *)change)->file);
    g_free(change);
}

static int compare_paths(const void *a, const void *b, void *unused)
{
    (void)unused;
    return strcmp(a, b);
}

Draft *draft_new(Source *source, const char *tree, GError **error)
{
    g_autoptr(git_tree) object = source_tree(source, tree, error);
    g_autoptr(Draft) draft = g_new0(Draft, 1);

    draft->source = source;
    draft->changes = g_tree_new_full(compare_paths, NULL, g_free, free_change);
    return object && git_ok(git_index_new(&draft->index), "read a tree", error) &&
                   git_ok(git_index_read_tree(draft->index, object), "read a tree", error)
               ? g_steal_pointer(&draft)
               : NULL;
}

void draft_free(Draft *draft)
{
    g_clear_pointer(&draft->by_name, g_hash_table_unref);
    g_tree_unref(draft->changes);
    git_index_free(draft->index);
    g_free(draft);
}

bool draft_has_file(const Draft *draft, const char *path)
{
    const Change *change = g_tree_lookup(draft->changes, path);

    return change ? change->file.content != NULL : git_index_get_bypath(draft->index, path, 0) != NULL;
}

bool draft_has_folder(const Draft *draft, const char *path)
{
    g_autofree char *prefix = g_strconcat(path, "/", NULL);

    return git_index_find_prefix(NULL, draft->index, prefix) == 0;
}

static const char *last_part(const char *path)
{
    return strrchr(path, '/') ? strrchr(path, '/') + 1 : path;
}

int draft_find_suffix(Draft *draft, const char *path, const char *found[2])
{
    g_autofree char *suffix = g_strconcat("/", path, NULL);
    size_t unlisted = draft->by_name ? 0 : git_index_entrycount(draft->index);
    int count = 0;

    if (!draft->by_name)
        draft->by_name = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_ptr_array_unref);
    for (size_t i = 0; i < unlisted; i++) {
        const char *other = git_index_get_byindex(draft->index, i)->path;

        if (!g_hash_table_contains(draft->by_name, last_part(other)))
            g_hash_table_insert(draft->by_name, (void *)last_part(other), g_ptr_array_new());
        g_ptr_array_add(g_hash_table_lookup(draft->by_name, last_part(other)), (void *)other);
    }
    const GPtrArray *namesakes = g_hash_table_lookup(draft->by_name, last_part(path));

    EACH (char, other, namesakes) {
        if (count < 2 && g_str_has_suffix(other, suffix))
            found[count++] = other;
    }
    return count;
}

DraftFile draft_read(const Draft *draft, const char *path)
{
    const Change *change = g_tree_lookup(draft->changes, path);
    const git_index_entry *entry = git_index_get_bypath(draft->index, path, 0);

    if (change)
        return (DraftFile){change->file.content ? g_bytes_ref(change->file.content) : NULL, change->file.mode};
    return entry ? (DraftFile){source_blob(draft->source, git_oid_tostr_s(&entry->id)), entry->mode} : (DraftFile){0};
}

static gsize size_of(const DraftFile *file)
{
    return file->content ? g_bytes_get_size(file->content) : 0;
}

bool draft_write(Draft *draft, const Section *section, const char *path, const DraftFile *file, GError **error)
{
    const Change *old = g_tree_lookup(draft->changes, path);
    Change *change = g_new(Change, 1);

    *change = (Change){{file->content ? g_bytes_ref(file->content) : NULL, file->mode}, section};
    draft->held += size_of(file) - (old ? size_of(&old->file) : 0);
    draft->written += size_of(file);
    g_tree_insert(draft->changes, g_strdup(path), change);
    return (draft->held >> 20 < MAX_HELD_MB && draft->written >> 20 < MAX_WRITTEN_MB) ||
           patch_error(error, section->text, section->line,
                       "the series changes too much\ndetail: The limits are files of %d MB, or %d MB if a file counts "
                       "each time that it is changed.",
                       MAX_HELD_MB, MAX_WRITTEN_MB);
}

/* libgit2 would silently drop whatever is in the way. This also keeps a patch from writing through a link. */
static bool check_room(const Draft *draft, const char *path, const Section *section, GError **error)
{
    g_autofree char *folder = g_strdup(path);

    if (draft_has_folder(draft, path))
        return patch_error(error, section->text, section->line, "the patch creates %s, which is a folder", path);
    for (char *slash; (slash = strrchr(folder, '/'));) {
        *slash = '\0';
        if (git_index_get_bypath(draft->index, folder, 0))
            return patch_error(error, section->text, section->line, "the patch creates %s, but %s is not a folder",
                               path, folder);
    }
    return true;
}

static bool add_file(Draft *draft, const char *path, const Change *change, GError **error)
{
    git_index_entry entry = {.path = path, .mode = change->file.mode};
    gsize size;
    const void *data = g_bytes_get_data(change->file.content, &size);

    return check_room(draft, path, change->section, error) &&
           git_ok(git_blob_create_from_buffer(&entry.id, draft->source->store, size ? data : "", size), "store a file",
                  error) &&
           (git_index_add(draft->index, &entry) == 0 ||
            patch_error(error, change->section->text, change->section->line, "git does not allow the path %s", path));
}

const char *draft_finish(Draft *draft, GError **error)
{
    git_oid id;

    for (GTreeNode *node = g_tree_node_first(draft->changes); node; node = g_tree_node_next(node)) {
        if (!((Change *)g_tree_node_value(node))->file.content)
            git_index_remove(draft->index, g_tree_node_key(node), 0);
    }
    for (GTreeNode *node = g_tree_node_first(draft->changes); node; node = g_tree_node_next(node)) {
        Change *change = g_tree_node_value(node);

        if (change->file.content && !add_file(draft, g_tree_node_key(node), change, error))
            return NULL;
        draft_file_clear(&change->file);
    }
    return git_ok(git_index_write_tree_to(&id, draft->index, draft->source->store), "store a tree", error)
               ? source_id(draft->source, &id)
               : NULL;
}
