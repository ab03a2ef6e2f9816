/* Applying patches. As with `git apply`, a hunk may have moved, but every line of it must match exactly. */
#include "harness/source/internal.h"

#include <stdlib.h>
#include <string.h>

#include "harness/source/patch.h"

typedef struct {
    Source *source;
    Arena *arena;
    const InputFile *file;
    const char *tree;
    const char *commit_tree; /* before this commit's first section: a rename or copy starts from there */
} Applier;

/* Drops a/ or b/, or the folder that `diff -r old new` puts in front. */
static const char *locate(const Applier *applier, const char *path)
{
    if (g_str_has_prefix(path, "./"))
        path += 2;
    const char *slash = strchr(path, '/');
    g_autofree char *first = slash ? g_strndup(path, (gsize)(slash - path)) : NULL;

    return !slash || (slash - path > 1 && source_has(applier->source, applier->tree, first)) ? path : slash + 1;
}

static int matching_lines(const GPtrArray *lines, int at, const GPtrArray *wanted)
{
    int n = 0;

    while (n < list_length(wanted) && at + n < list_length(lines) &&
           strcmp(lines->pdata[at + n], wanted->pdata[n]) == 0)
        n++;
    return n;
}

/* The match that is nearest to where it is expected, from line `from` on; -1 if none. */
static int find_lines(const GPtrArray *lines, const Hunk *hunk, const GPtrArray *wanted, int from, int expected,
                      int *matches)
{
    int nearest = -1, last = list_length(lines) - list_length(wanted);

    *matches = 0;
    for (int at = from; at <= last; at++) {
        /* Context that is missing on one side means that the file ends there. */
        if ((!hunk->leading && hunk->trailing && hunk->old_start <= 1 && at != 0) ||
            (hunk->leading && !hunk->trailing && at != last) || matching_lines(lines, at, wanted) < list_length(wanted))
            continue;
        ++*matches;
        if (nearest < 0 || abs(at - expected) < abs(nearest - expected))
            nearest = at;
    }
    return nearest;
}

static bool explain_mismatch(const Applier *applier, const char *path, const GPtrArray *lines, const Hunk *hunk,
                             GError **error)
{
    int best = 0, most = -1, matches;

    patch_error(error, applier->file, hunk->line, "the patch does not apply to %s", path);
    if (hunk->new->len && find_lines(lines, hunk, hunk->new, 0, 0, &matches) >= 0)
        return error_append(error, "\ndetail: The base already has this change.");
    for (int at = 0; at < list_length(lines); at++) {
        int n = matching_lines(lines, at, hunk->old);

        if (n > most || (n == most && at < hunk->old_start)) {
            most = n;
            best = at;
        }
    }
    if (most >= 0 && most < list_length(hunk->old) && best + most < list_length(lines)) {
        const char *wanted = hunk->old->pdata[most], *found = lines->pdata[best + most];

        error_append(error, "\ndetail: It expects \"%.*s\" where line %d has \"%.*s\".", (int)strcspn(wanted, "\n"),
                     wanted, best + most + 1, (int)strcspn(found, "\n"), found);
    }
    return error_append(error, "\nhint: Rebase the patch, or name the revision that it was made for as the base.");
}

static int place_hunk(const Applier *applier, const char *path, const GPtrArray *lines, const Hunk *hunk, int from,
                      int expected, bool same_blob, GError **error)
{
    int matches, at = find_lines(lines, hunk, hunk->old, from, expected, &matches);

    if (at < 0) {
        explain_mismatch(applier, path, lines, hunk, error);
    } else if (matches > 1 && !same_blob && !hunk->leading && !hunk->trailing) {
        patch_error(error, applier->file, hunk->line,
                    "a hunk without context cannot be placed in %s\nhint: Make the patch with context lines, as git "
                    "diff does by default.",
                    path);
        return -1;
    } else if (matches > 1 && at != expected) {
        notify(
            applier->source->notifier, NOTICE_WARNING,
            "%s:%d: the hunk fits %d places in %s, and went to the nearest, line %d\nhint: Check it with pgjoust diff.",
            applier->file->path, hunk->line, matches, path, at + 1);
    }
    return at;
}

static void append_lines(GString *text, const GPtrArray *lines, int from, int to)
{
    for (int i = from; i < to; i++)
        g_string_append(text, lines->pdata[i]);
}

static bool apply_hunks(const Applier *applier, const FilePatch *patch, const char *path, GString *text, bool same_blob,
                        GError **error)
{
    if (!patch->hunks->len)
        return true;
    if (strlen(text->str) != text->len)
        return patch_error(error, applier->file, patch->line, "%s is not a text file", path);

    GPtrArray *lines = patch_split_lines(applier->arena, text->str, text->len);
    int done = 0, shift = 0;

    g_string_truncate(text, 0);
    EACH (Hunk, hunk, patch->hunks) {
        int stated = hunk->old_start - (hunk->old->len ? 1 : 0);
        int at = place_hunk(applier, path, lines, hunk, done, stated + shift, same_blob, error);

        if (at < 0)
            return false;
        append_lines(text, lines, done, at);
        append_lines(text, hunk->new, 0, list_length(hunk->new));
        done = at + list_length(hunk->old);
        shift = at - stated;
    }
    append_lines(text, lines, done, list_length(lines));
    return true;
}

static bool apply_binary(Applier *applier, const FilePatch *patch, GError **error)
{
    git_repository *store = applier->source->store;
    g_autoptr(git_tree) tree = source_tree(applier->source, applier->tree, error);
    g_autoptr(git_diff) diff = NULL;
    g_autoptr(git_index) index = NULL;
    git_oid id;

    if (!tree)
        return false;
    if (git_diff_from_buffer(&diff, patch->binary, strlen(patch->binary)) < 0 ||
        git_apply_to_tree(&index, store, tree, diff, NULL) < 0 || git_index_write_tree_to(&id, index, store) < 0)
        return patch_error(error, applier->file, patch->line, "the binary change does not apply: %s",
                           git_error_last()->message);
    applier->tree = source_id(applier->source, &id);
    return true;
}

static bool update(Applier *applier, const FilePatch *patch, const char *path, const GString *text, unsigned mode,
                   GError **error)
{
    g_autoptr(GError) cause = NULL;

    applier->tree = source_update(applier->source, applier->tree, path, text, (git_filemode_t)mode, &cause);
    return applier->tree || patch_error(error, applier->file, patch->line, "%s", cause->message);
}

static bool apply_section(Applier *applier, const FilePatch *patch, GError **error)
{
    Source *source = applier->source;
    const char *old_path = locate(applier, patch->old_path), *path = locate(applier, patch->new_path);
    bool moves = patch->renames || patch->copies;
    const char *old_tree = moves ? applier->commit_tree : applier->tree;
    g_autoptr(git_tree_entry) old = patch->creates ? NULL : source_entry(source, old_tree, old_path);
    g_autoptr(GString) text = patch->creates ? g_string_new(NULL) : source_read(source, old_tree, old_path);
    bool same_blob = old && patch->old_id && strlen(patch->old_id) >= 7 &&
                     g_str_has_prefix(git_oid_tostr_s(git_tree_entry_id(old)), patch->old_id);

    if ((patch->creates || moves) && source_has(source, applier->tree, path))
        return patch_error(error, applier->file, patch->line, "the patch creates %s, which exists", path);
    if (!text)
        return patch_error(error, applier->file, patch->line, "the patch changes %s, which does not exist", old_path);
    if (patch->binary && old && !same_blob)
        return patch_error(error, applier->file, patch->line, "the patch is for other contents of the binary file %s",
                           old_path);
    if (patch->binary)
        return apply_binary(applier, patch, error);
    if (!apply_hunks(applier, patch, old_path, text, same_blob, error))
        return false;
    if (patch->deletes && text->len)
        return patch_error(error, applier->file, patch->line,
                           "the patch deletes %s, which has other contents than it expects", path);
    if ((patch->deletes || patch->renames) && !update(applier, patch, old_path, NULL, GIT_FILEMODE_BLOB, error))
        return false;
    return patch->deletes || update(applier, patch, path, text,
                                    patch->new_mode ? patch->new_mode
                                    : old           ? git_tree_entry_filemode(old)
                                                    : GIT_FILEMODE_BLOB,
                                    error);
}

/* `*.patch` takes in a series' cover letter too. */
static bool is_cover_letter(const InputFile *file)
{
    gsize size;
    const char *data = g_bytes_get_data(file->content, &size);
    g_autofree char *start = g_strndup(size ? data : "", MIN(size, 4096));

    return g_regex_match_simple("^Subject: \\[.* 0+/[0-9]+\\]", start, G_REGEX_MULTILINE | G_REGEX_RAW, 0);
}

static bool apply_file(Applier *applier, bool in_series, GError **error)
{
    const InputFile *file = applier->file;
    const char *before = applier->tree;
    GPtrArray *sections = patch_parse(applier->arena, file, error);

    if (!sections)
        return false;
    if (!sections->len)
        return (in_series && is_cover_letter(file)) ||
               patch_error(error, file, 1, "the patch changes nothing\ndetail: It holds no diff.");
    EACH (FilePatch, patch, sections) {
        if (patch->starts_commit)
            applier->commit_tree = applier->tree;
        if (!apply_section(applier, patch, error))
            return false;
    }
    return strcmp(before, applier->tree) != 0 ||
           patch_error(error, file, 1, "the patch changes nothing\ndetail: The files are the same after it.");
}

const char *source_apply(Source *source, const Revision *base, const GPtrArray *patches, GError **error)
{
    g_autoptr(Arena) arena = arena_new();
    Applier applier = {source, arena, NULL, base->tree, base->tree};

    EACH (InputFile, file, patches) {
        applier.file = file;
        if (!apply_file(&applier, patches->len > 1, error))
            return NULL;
    }
    if (applier.file && strcmp(applier.tree, base->tree) == 0) {
        patch_error(error, applier.file, 1, "the series changes nothing\ndetail: The files are the same after it.");
        return NULL;
    }
    return applier.tree;
}
