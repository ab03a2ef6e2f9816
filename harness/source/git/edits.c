/* Lists the lines in which two trees differ. */
#include "harness/source/git/internal.h"

typedef struct {
    Arena *arena;
    GPtrArray *edits;
    GString *text; /* of the last edit */
} Listing;

static LineSpan span_of(int start, int count)
{
    return (LineSpan){count ? start : start + 1, count};
}

static void add_edit(Listing *listing, const git_diff_delta *delta, const git_diff_hunk *hunk)
{
    Edit *edit = ARENA_NEW(listing->arena, Edit, 1);

    *edit = (Edit){arena_copy(listing->arena, delta->new_file.path), span_of(hunk->old_start, hunk->old_lines),
                   span_of(hunk->new_start, hunk->new_lines), ""};
    g_ptr_array_add(listing->edits, edit);
}

static void end_edit(Listing *listing)
{
    if (listing->text->len)
        ((Edit *)list_at(listing->edits, list_length(listing->edits) - 1))->text =
            arena_copy(listing->arena, listing->text->str);
    g_string_truncate(listing->text, 0);
}

static int on_binary(const git_diff_delta *delta, const git_diff_binary *binary, void *context)
{
    Listing *listing = context;

    (void)binary;
    end_edit(listing);
    add_edit(listing, delta, &(git_diff_hunk){0});
    g_string_append(listing->text, git_oid_tostr_s(&delta->new_file.id));
    return 0;
}

static int on_hunk(const git_diff_delta *delta, const git_diff_hunk *hunk, void *listing)
{
    end_edit(listing);
    add_edit(listing, delta, hunk);
    return 0;
}

static int on_line(const git_diff_delta *delta, const git_diff_hunk *hunk, const git_diff_line *line, void *context)
{
    Listing *listing = context;

    (void)delta, (void)hunk;
    g_string_append_len(g_string_append_c(listing->text, line->origin), line->content, (gssize)line->content_len);
    return 0;
}

GPtrArray *source_edits(Source *source, Arena *arena, const char *from, const char *to, GError **error)
{
    git_diff_options options = {.version = GIT_DIFF_OPTIONS_VERSION, .flags = GIT_DIFF_INDENT_HEURISTIC};
    g_autoptr(git_tree) old = source_tree(source, from, error), new = old ? source_tree(source, to, error) : NULL;
    g_autoptr(git_diff) diff = NULL;
    g_autoptr(GString) text = g_string_new(NULL);
    Listing listing = {arena, arena_list(arena), text};

    if (!new || !git_ok(git_diff_tree_to_tree(&diff, source->store, old, new, &options), "compare two trees", error) ||
        !git_ok(git_diff_foreach(diff, NULL, on_binary, on_hunk, on_line, &listing), "compare two trees", error))
        return NULL;
    end_edit(&listing);
    return listing.edits;
}
