#include "harness/search/bases.h"

#include <string.h>

#include "harness/base/files.h"
#include "harness/base/text.h"
#include "harness/runner/survey_cache.h"

/* About what master changes in two weeks. Beyond that, too many new tests and functions would be missing. */
#define MOST_CHANGED_FILES 500

#define BASES_KEPT 8

/* The list is for one host and one way to build. */
static const char *list_path(const SearchSubject *subject)
{
    g_autofree char *build = build_options_format(&subject->variants[BASE]->spec->build);
    g_autofree char *all = g_strjoin("\n", list_at(((Host *)list_at(subject->matrix->hosts, 0))->urls, 0), build, NULL);
    g_autofree char *hash = g_compute_checksum_for_string(G_CHECKSUM_SHA256, all, -1);

    return arena_take(subject->arena,
                      files_cache_path(arena_printf(subject->arena, SURVEY_CACHE "/bases-%.20s", hash)));
}

/* Commit ids, the newest first. */
static GPtrArray *read_list(const SearchSubject *subject)
{
    g_autofree char *text = NULL;
    GPtrArray *commits = arena_list(subject->arena);

    g_file_get_contents(list_path(subject), &text, NULL, NULL);
    g_auto(GStrv) lines = g_strsplit(or_empty(text), "\n", -1);

    for (char **line = lines; *line; line++) {
        if (**line)
            g_ptr_array_add(commits, arena_copy(subject->arena, *line));
    }
    return commits;
}

static bool is_plain_commit(const Variant *base)
{
    return base->commit && !base->spec->patches->len && !base->spec->constants->len;
}

bool bases_remember(const SearchSubject *subject, GError **error)
{
    const Variant *base = subject->variants[BASE];

    if (!is_plain_commit(base))
        return true;
    GPtrArray *commits = arena_list_of(subject->arena, base->commit);

    EACH (char, commit, read_list(subject)) {
        if (commits->len < BASES_KEPT)
            list_add_once(commits, commit);
    }
    g_autofree char *text = text_join(commits, "\n");

    return files_write(list_path(subject), text, strlen(text), 0600, error);
}

static const ChangedFile *find_file(const ChangedCode *code, const char *path)
{
    EACH (ChangedFile, file, code->files) {
        if (strcmp(file->path, path) == 0)
            return file;
    }
    return NULL;
}

static bool has_function(const ChangedFile *file, const char *name)
{
    EACH (CFunction, function, file ? file->functions : NULL) {
        if (strcmp(function->name, name) == 0)
            return true;
    }
    return false;
}

/* Of all that differs in a file since the earlier base, it keeps what is in the patch's functions, or in none. */
static ChangedFile *narrow_file(Arena *arena, const ChangedFile *all, const ChangedFile *own)
{
    ChangedFile *file = arena_own(arena, g_memdup2(all, sizeof *all), g_free);

    file->spans = arena_own(arena, g_array_new(FALSE, FALSE, sizeof(LineSpan)), (GDestroyNotify)g_array_unref);
    file->functions = arena_list(arena);
    for (guint i = 0; i < all->spans->len; i++) {
        LineSpan span = g_array_index(all->spans, LineSpan, i);
        const CFunction *function = changed_function_at(all, span.first);

        if (!function || has_function(own, function->name))
            g_array_append_val(file->spans, span);
    }
    EACH (CFunction, function, all->functions) {
        if (has_function(own, function->name))
            g_ptr_array_add(file->functions, function);
    }
    return file;
}

/* NULL if that tree lacks a function that the patch changes. */
static const ChangedCode *code_in(const SearchSubject *subject, const char *tree)
{
    Arena *arena = subject->arena;
    const ChangedCode *all = changed_code(arena, subject->source, tree, subject->variants[PATCHED]->tree, true, NULL);
    ChangedCode *code = ARENA_NEW(arena, ChangedCode, 1);

    code->files = arena_list(arena);
    EACH (ChangedFile, own, subject->code[BASE]->files) {
        g_autoptr(GString) before = source_read(subject->source, tree, own->path),
                           now = source_read(subject->source, subject->variants[BASE]->tree, own->path);
        const ChangedFile *file = all ? find_file(all, own->path) : NULL;

        if (before && now && g_string_equal(before, now)) {
            g_ptr_array_add(code->files, own);
            continue;
        }
        EACH (CFunction, function, own->functions) {
            if (!has_function(file, function->name))
                return NULL;
        }
        if (file)
            g_ptr_array_add(code->files, narrow_file(arena, file, own));
    }
    return code;
}

IndexedBase bases_choose(const SearchSubject *subject)
{
    const Variant *base = subject->variants[BASE];
    const GPtrArray *commits = read_list(subject);
    IndexedBase own = {.tree = base->tree, .code = subject->code[BASE]};

    if (!is_plain_commit(base) || list_contains(commits, base->commit))
        return own;
    EACH (char, commit, commits) {
        Revision earlier;

        if (!source_resolve(subject->source, commit, &earlier, NULL) ||
            source_count_changed(subject->source, earlier.tree, base->tree) > MOST_CHANGED_FILES)
            continue;
        const ChangedCode *code = code_in(subject, earlier.tree);

        if (code)
            return (IndexedBase){.commit = commit, .tree = earlier.tree, .code = code};
    }
    return own;
}
