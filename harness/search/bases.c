#include "harness/search/bases.h"

#include <string.h>

#include "harness/reach/known.h"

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
    ChangedFile *file = ARENA_COPY(arena, *all);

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
        const ChangedFile *file = all ? find_file(all, own->path) : NULL;

        if (known_file_is_same(subject->source, tree, subject->variants[BASE]->tree, own->path)) {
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

    EACH (Revision, earlier, known_near(subject->arena, subject->matrix, subject->source, base)) {
        const ChangedCode *code = code_in(subject, earlier->tree);

        if (code)
            return (IndexedBase){.commit = earlier->commit, .tree = earlier->tree, .code = code};
    }
    return (IndexedBase){.tree = base->tree, .code = subject->code[BASE]};
}
