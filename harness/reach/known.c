#include "harness/reach/known.h"

#include <string.h>

#include "harness/base/files.h"
#include "harness/base/text.h"
#include "harness/runner/survey_cache.h"

/* About what master changes in two weeks. Beyond that, too many new tests and functions would be missing. */
#define MOST_CHANGED_FILES 500

#define BASES_KEPT 8

/* The list is for one host and one way to build. */
static const char *list_path(Arena *arena, const Matrix *matrix, const Variant *base)
{
    g_autofree char *build = build_options_format(&base->spec->build);
    g_autofree char *all = g_strjoin("\n", list_at(((Host *)list_at(matrix->hosts, 0))->urls, 0), build, NULL);
    g_autofree char *hash = g_compute_checksum_for_string(G_CHECKSUM_SHA256, all, -1);

    return arena_take(arena, files_cache_path(arena_printf(arena, SURVEY_CACHE "/bases-%.20s", hash)));
}

/* Commit ids, the newest first. */
static GPtrArray *read_list(Arena *arena, const Matrix *matrix, const Variant *base)
{
    g_autofree char *text = NULL;
    GPtrArray *commits = arena_list(arena);

    g_file_get_contents(list_path(arena, matrix, base), &text, NULL, NULL);
    g_auto(GStrv) lines = g_strsplit(or_empty(text), "\n", -1);

    for (char **line = lines; *line; line++) {
        if (**line)
            g_ptr_array_add(commits, arena_copy(arena, *line));
    }
    return commits;
}

static bool is_plain_commit(const Variant *base)
{
    return base->commit && !base->spec->patches->len && !base->spec->constants->len;
}

bool known_add(Arena *arena, const Matrix *matrix, const Variant *base, GError **error)
{
    if (!is_plain_commit(base))
        return true;
    GPtrArray *commits = arena_list_of(arena, base->commit);

    EACH (char, commit, read_list(arena, matrix, base)) {
        if (commits->len < BASES_KEPT)
            list_add_once(commits, commit);
    }
    g_autofree char *text = text_join(commits, "\n");

    return files_write(list_path(arena, matrix, base), text, strlen(text), 0600, error);
}

GPtrArray *known_near(Arena *arena, const Matrix *matrix, Source *source, const Variant *base)
{
    const GPtrArray *commits = read_list(arena, matrix, base);
    GPtrArray *near = arena_list(arena);

    EACH (char, commit, is_plain_commit(base) && !list_contains(commits, base->commit) ? commits : NULL) {
        Revision *earlier = ARENA_NEW(arena, Revision, 1);

        if (source_resolve(source, commit, earlier, NULL) &&
            source_count_changed(source, earlier->tree, base->tree) <= MOST_CHANGED_FILES)
            g_ptr_array_add(near, earlier);
    }
    return near;
}

bool known_file_is_same(Source *source, const char *tree, const char *other, const char *path)
{
    g_autoptr(GString) one = source_read(source, tree, path), two = source_read(source, other, path);

    return one && two && g_string_equal(one, two);
}

const char *known_with_files(Arena *arena, const Matrix *matrix, Source *source, const Variant *base,
                             const ChangedCode *code)
{
    EACH (Revision, earlier, known_near(arena, matrix, source, base)) {
        bool same = true;

        EACH (ChangedFile, file, code->files)
            same = same && known_file_is_same(source, earlier->tree, base->tree, file->path);
        if (same)
            return earlier->commit;
    }
    return NULL;
}
