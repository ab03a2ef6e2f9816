#include "harness/source/patch/merge.h"

#include "harness/source/patch/patch.h"

static git_merge_file_input as_input(GBytes *text)
{
    gsize size;
    const char *data = g_bytes_get_data(text, &size);

    return (git_merge_file_input){GIT_MERGE_FILE_INPUT_VERSION, size ? data : "", size, "file", GIT_FILEMODE_BLOB};
}

static GBytes *merge_once(GBytes *ancestor, GBytes *ours, GBytes *theirs)
{
    git_merge_file_input inputs[] = {as_input(ancestor), as_input(ours), as_input(theirs)};
    git_merge_file_result result = {0};
    GBytes *merged = git_merge_file(&result, &inputs[0], &inputs[1], &inputs[2], NULL) == 0 && result.automergeable
                         ? g_bytes_new(result.ptr, result.len)
                         : NULL;

    git_merge_file_result_free(&result);
    return merged;
}

/* A file with its lines in reverse order. */
static GBytes *upside_down(GBytes *text)
{
    g_autoptr(GArray) lines = lines_split(g_bytes_get_data(text, NULL), g_bytes_get_size(text));
    GString *turned = g_string_sized_new(g_bytes_get_size(text));

    for (int i = (int)lines->len; i-- > 0;)
        g_string_append_c(g_string_append_len(turned, line_at(lines, i)->text, line_at(lines, i)->length), '\n');
    return g_string_free_to_bytes(turned);
}

/*
 * Whether the merge gives the same result on the reversed files. diff pairs the first of two equal passages, so this
 * finds a result that depends on that choice.
 */
static bool holds_upside_down(GBytes *ancestor, GBytes *ours, GBytes *theirs, GBytes *merged)
{
    g_autoptr(GBytes) a = upside_down(ancestor), b = upside_down(ours), c = upside_down(theirs);
    g_autoptr(GBytes) expected = upside_down(merged), result = merge_once(a, b, c);

    return result && g_bytes_equal(result, expected);
}

GBytes *merge_texts(GBytes *ancestor, GBytes *ours, GBytes *theirs, bool wary)
{
    g_autoptr(GBytes) merged = merge_once(ancestor, ours, theirs);

    return merged && (!wary || holds_upside_down(ancestor, ours, theirs, merged)) ? g_steal_pointer(&merged) : NULL;
}

const char *merge_trees(Source *source, const char *ancestor, const char *ours, const char *theirs)
{
    g_autoptr(git_tree) a = source_tree(source, ancestor, NULL), b = source_tree(source, ours, NULL),
                        c = source_tree(source, theirs, NULL);
    git_merge_options options = {.version = GIT_MERGE_OPTIONS_VERSION,
                                 .flags = GIT_MERGE_FIND_RENAMES | GIT_MERGE_FAIL_ON_CONFLICT,
                                 .default_driver = "text"};
    g_autoptr(git_index) index = NULL;
    git_oid id;

    return a && b && c && git_merge_trees(&index, source->store, a, b, c, &options) == 0 &&
                   git_index_write_tree_to(&id, index, source->store) == 0
               ? source_id(source, &id)
               : NULL;
}
