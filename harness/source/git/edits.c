/* What differs between two trees: as a list of lines, and as a hash that a rebase does not change. */
#include "harness/source/git/internal.h"

#include <string.h>

#include "harness/base/text.h"

#define CONTEXT_LINES 3

G_DEFINE_AUTOPTR_CLEANUP_FUNC(git_patch, git_patch_free)

static const char comparing[] = "compare two trees";

static git_diff *diff_trees(Source *source, const char *from, const char *to, uint32_t context_lines, GError **error)
{
    git_diff_options options = {
        .version = GIT_DIFF_OPTIONS_VERSION, .flags = GIT_DIFF_INDENT_HEURISTIC, .context_lines = context_lines};
    g_autoptr(git_tree) old = source_tree(source, from, error), new = old ? source_tree(source, to, error) : NULL;
    git_diff *diff = NULL;

    if (!new || !git_ok(git_diff_tree_to_tree(&diff, source->store, old, new, &options), comparing, error))
        return NULL;
    return diff;
}

static LineSpan span_of(int start, int count)
{
    return (LineSpan){.first = count ? start : start + 1, .count = count};
}

static void add_edit(Arena *arena, GPtrArray *edits, const git_diff_delta *delta, const git_diff_hunk *hunk)
{
    Edit *edit = ARENA_NEW(arena, Edit, 1);

    *edit = (Edit){.path = arena_copy(arena, delta->new_file.path),
                   .before = span_of(hunk->old_start, hunk->old_lines),
                   .after = span_of(hunk->new_start, hunk->new_lines)};
    g_ptr_array_add(edits, edit);
}

GPtrArray *source_edits(Source *source, Arena *arena, const char *from, const char *to, GError **error)
{
    g_autoptr(git_diff) diff = diff_trees(source, from, to, 0, error);
    GPtrArray *edits = arena_list(arena);

    if (!diff)
        return NULL;
    for (size_t i = 0; i < git_diff_num_deltas(diff); i++) {
        g_autoptr(git_patch) patch = NULL;

        if (!git_ok(git_patch_from_diff(&patch, diff, i), comparing, error))
            return NULL;
        size_t hunks = patch ? git_patch_num_hunks(patch) : 0;

        if (!hunks)
            add_edit(arena, edits, git_diff_get_delta(diff, i), &(git_diff_hunk){0});
        for (size_t j = 0; j < hunks; j++) {
            const git_diff_hunk *hunk;

            git_patch_get_hunk(&hunk, NULL, patch, j);
            add_edit(arena, edits, git_diff_get_delta(diff, i), hunk);
        }
    }
    return edits;
}

int source_count_changed(Source *source, const char *from, const char *to)
{
    g_autoptr(git_diff) diff = diff_trees(source, from, to, 0, NULL);

    return diff ? (int)git_diff_num_deltas(diff) : 0;
}

bool source_is_document_or_test(const char *path)
{
    return g_regex_match_simple(
        "^(doc|src/test)/|/t/[^/]+\\.pl$|/sql/[^/]+\\.sql$|/expected/[^/]+\\.out$|"
        "(^|/)(README[^/]*|COPYRIGHT|HISTORY|\\.gitignore|typedefs\\.list)$|\\.(md|sgml|po|spec)$",
        path, G_REGEX_RAW, 0);
}

/* The length goes first, so that the same bytes cannot be split into pieces in two ways. */
static void hash_piece(GChecksum *sum, char kind, const char *bytes, size_t length)
{
    g_autofree char *head = g_strdup_printf("%c%zu:", kind, length);

    g_checksum_update(sum, (const guchar *)head, -1);
    g_checksum_update(sum, (const guchar *)bytes, (gssize)length);
}

/* How many times a passage occurs in a file before the line with this number. */
static int copies_before(const GString *file, const GString *passage, int line)
{
    const char *at = file->str, *end = file->str + file->len;
    int copies = 0;

    for (int number = 1; number < line; number++) {
        const char *newline = memchr(at, '\n', (size_t)(end - at));

        if (!newline || (size_t)(end - at) < passage->len)
            break;
        copies += memcmp(at, passage->str, passage->len) == 0;
        at = newline + 1;
    }
    return copies;
}

/*
 * Line numbers change with a rebase. So a hunk's place is given by its function, by the lines around it, and by which
 * copy of those lines it is. `old` is the file before the change, or NULL for a new file.
 */
static void hash_hunk(GChecksum *sum, git_patch *patch, size_t index, const GString *old)
{
    g_autoptr(GString) passage = g_string_new(NULL);
    const git_diff_hunk *hunk;
    size_t lines;

    git_patch_get_hunk(&hunk, &lines, patch, index);
    for (size_t i = 0; i < lines; i++) {
        const git_diff_line *line;

        git_patch_get_line_in_hunk(&line, patch, index, i);
        hash_piece(sum, line->origin, line->content, line->content_len);
        if (line->origin == GIT_DIFF_LINE_CONTEXT || line->origin == GIT_DIFF_LINE_DELETION)
            g_string_append_len(passage, line->content, (gssize)line->content_len);
    }
    /* The header is "@@ -1,2 +1,3 @@ function". */
    const char *function = strstr(hunk->header, " @@");
    g_autofree char *place =
        g_strdup_printf("%d%s", old ? copies_before(old, passage, hunk->old_start) : 0, or_empty(function));

    hash_piece(sum, '@', place, strlen(place));
}

static void hash_file(GChecksum *sum, const git_diff_delta *delta, git_patch *patch, const GString *old)
{
    g_autofree char *name =
        g_strdup_printf("%o %o %s", delta->old_file.mode, delta->new_file.mode, delta->new_file.path);
    size_t hunks = patch ? git_patch_num_hunks(patch) : 0;

    hash_piece(sum, 'f', name, strlen(name));
    for (size_t i = 0; i < hunks; i++)
        hash_hunk(sum, patch, i, old);
    /* A binary file has no hunks. */
    if (!hunks && !git_oid_equal(&delta->old_file.id, &delta->new_file.id)) {
        hash_piece(sum, 'o', (const char *)delta->old_file.id.id, sizeof delta->old_file.id.id);
        hash_piece(sum, 'n', (const char *)delta->new_file.id.id, sizeof delta->new_file.id.id);
    }
}

char *source_change_id(Source *source, const char *from, const char *to, GError **error)
{
    g_autoptr(git_diff) diff = diff_trees(source, from, to, CONTEXT_LINES, error);
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA256);

    if (!diff)
        return NULL;
    for (size_t i = 0; i < git_diff_num_deltas(diff); i++) {
        const git_diff_delta *delta = git_diff_get_delta(diff, i);
        g_autoptr(GString) old = source_read(source, from, delta->old_file.path);
        g_autoptr(git_patch) patch = NULL;

        if (!git_ok(git_patch_from_diff(&patch, diff, i), comparing, error))
            return NULL;
        hash_file(sum, delta, patch, old);
    }
    return g_strdup(g_checksum_get_string(sum));
}
