/*
 * Different binaries do not show that a patch was compiled, since any added line shifts __LINE__. So each changed file
 * is compared, before and after, without the lines that the build leaves out.
 */
#include "harness/plan/patch_code.h"

#include <string.h>

#include "harness/base/text.h"
#include "harness/plan/live_code.h"
#include "harness/source/c_text.h"

#define CAUSES_SHOWN 3
#define LONGEST_CONDITION 60

/* Changed lines of code that follow each other within one branch. */
typedef struct {
    const CFile *file;
    const Branch *branch;
    int lines;
} Passage;

typedef struct {
    const CFile *old, *new;
} Versions;

struct PatchCode {
    Arena *arena;
    const CIndex *index;
    GPtrArray *old_files, *new_files; /* CFile */
    GPtrArray *passages;              /* Passage, of the old files and of the new */
    GPtrArray *others; /* char: the paths of the changed files that are neither C, nor documents or tests */
};

static void add_to_index(const char *path, const GString *content, void *index)
{
    c_index_add(index, path, content, false);
}

static bool is_indexed(const char *path)
{
    return c_index_reads(path) && !g_str_has_prefix(path, "src/test/");
}

CIndex *patch_code_index(Arena *arena, Source *source, const char *tree, GError **error)
{
    CIndex *index = c_index_new(arena);

    return source_each_file(source, tree, is_indexed, add_to_index, index, error) ? index : NULL;
}

static const CFile *read_version(Source *source, CIndex *index, const char *tree, const char *path)
{
    g_autoptr(GString) content = source_read(source, tree, path);

    return c_index_add(index, path, content ? content : &(GString){.str = ""}, true);
}

/* For the caller to free. */
static char *tokens_of(const CFile *file, LineSpan span)
{
    GString *tokens = g_string_new(NULL);

    for (int line = span.first; line < span.first + span.count && line <= file->n_lines; line++)
        c_text_append_tokens(tokens, file->lines[line - 1].text);
    return g_string_free(tokens, FALSE);
}

static void add_passages(PatchCode *code, const CFile *file, LineSpan span)
{
    Passage *passage = NULL;

    for (int number = span.first; number < span.first + span.count && number <= file->n_lines; number++) {
        const CLine *line = &file->lines[number - 1];

        if (line->is_conditional || !line->text[strspn(line->text, " \t\r")])
            continue;
        if (!passage || passage->branch != line->branch) {
            passage = ARENA_NEW(code->arena, Passage, 1);
            *passage = (Passage){.file = file, .branch = line->branch};
            g_ptr_array_add(code->passages, passage);
        }
        passage->lines++;
    }
}

static void add_edit(PatchCode *code, const Versions *versions, const Edit *edit)
{
    g_autofree char *removed = tokens_of(versions->old, edit->before), *added = tokens_of(versions->new, edit->after);

    if (strcmp(removed, added) == 0)
        return;
    add_passages(code, versions->old, edit->before);
    add_passages(code, versions->new, edit->after);
}

PatchCode *patch_code_read(Arena *arena, Source *source, CIndex *index, const char *from, const char *to,
                           GError **error)
{
    const GPtrArray *edits = source_edits(source, arena, from, to, error);
    PatchCode *code = ARENA_NEW(arena, PatchCode, 1);
    Versions *versions = NULL;
    const char *path = NULL;

    *code = (PatchCode){.arena = arena,
                        .index = index,
                        .old_files = arena_list(arena),
                        .new_files = arena_list(arena),
                        .passages = arena_list(arena),
                        .others = arena_list(arena)};
    EACH (Edit, edit, edits) {
        if (g_strcmp0(path, edit->path) != 0) {
            path = edit->path;
            versions = NULL;
            if (source_is_document_or_test(path))
                continue;
            const CFile *new = c_index_reads(path) ? read_version(source, index, to, path) : NULL;

            if (!c_text_is_c(path)) {
                g_ptr_array_add(code->others, (void *)path);
                continue;
            }
            versions = ARENA_NEW(arena, Versions, 1);
            *versions = (Versions){.old = read_version(source, index, from, path), .new = new};
            g_ptr_array_add(code->old_files, (void *)versions->old);
            g_ptr_array_add(code->new_files, (void *)new);
        }
        if (versions)
            add_edit(code, versions, edit);
    }
    return edits ? code : NULL;
}

static bool is_left_out(CBuild *build, const Passage *passage)
{
    return c_build_compiles(build, passage->file, passage->branch) == TRUTH_NO;
}

/* Builds that are not made, but tell why a line is left out. */
typedef struct {
    CBuild *any, *without_assertions, *without[8 * sizeof(LibrarySet)];
} Suppositions;

static Suppositions suppose(Arena *arena, const CIndex *index)
{
    Suppositions builds = {.any = c_build_without(arena, index, NULL, NULL),
                           .without_assertions = c_build_without(arena, index, ASSERT_MACRO, NULL)};

    for (int i = 0; libraries[i].name; i++)
        builds.without[i] = c_build_without(arena, index, libraries[i].macro, libraries[i].files);
    return builds;
}

static LibrarySet passage_needs(const Suppositions *builds, const Passage *passage)
{
    LibrarySet needs = 0;

    if (is_left_out(builds->any, passage) || is_left_out(builds->without_assertions, passage))
        return 0;
    for (int i = 0; libraries[i].name; i++) {
        if (is_left_out(builds->without[i], passage))
            needs |= library_bit(&libraries[i]);
    }
    return needs;
}

static LibrarySet others_need(const Suppositions *builds, const PatchCode *code)
{
    LibrarySet needs = 0;

    EACH (char, path, code->others) {
        for (int i = 0; libraries[i].name; i++) {
            if (c_build_has_file(builds->without[i], path) == TRUTH_NO)
                needs |= library_bit(&libraries[i]);
        }
    }
    return needs;
}

LibrarySet patch_code_needs(const PatchCode *code)
{
    g_autoptr(Arena) arena = arena_new();
    Suppositions builds = suppose(arena, code->index);
    LibrarySet needs = others_need(&builds, code);

    EACH (Passage, passage, code->passages)
        needs |= passage_needs(&builds, passage);
    return needs;
}

/* Files that only say how to build come along with any change of code, and are not counted as one. */
static bool may_change_build(const PatchCode *code, CBuild *build)
{
    EACH (char, path, code->others) {
        if (!g_regex_match_simple("(^|/)(configure[^/]*|meson[^/]*|[^/]*akefile)$|\\.(in|mk|m4|sample)$", path,
                                  G_REGEX_RAW, 0))
            return true;
    }
    return live_code_differs(build, code->old_files, code->new_files);
}

static const char *need_of(Arena *arena, const Library *library)
{
    return arena_printf(arena, "for builds with %s, which this one lacks (%s on Debian)", library->name,
                        library->package);
}

/* The library for want of which the build leaves a passage out, or NULL. */
static const Library *lacking_library(const Suppositions *builds, CBuild *build, const Passage *passage)
{
    LibrarySet needs = passage_needs(builds, passage);

    for (const Library *library = libraries; library->name; library++) {
        Truth has =
            library->macro ? c_build_defines(build, library->macro) : c_build_has_file(build, passage->file->path);

        if ((needs & library_bit(library)) && has == TRUTH_NO)
            return library;
    }
    return NULL;
}

static const char *place_of(Arena *arena, CBuild *build, const Passage *passage)
{
    const char *name = arena_take(arena, g_path_get_basename(passage->file->path));
    const Branch *branch = passage->branch;

    while (branch && c_build_takes(build, passage->file, branch) != TRUTH_NO)
        branch = branch->outer;
    if (!branch)
        return arena_printf(arena, "in %s, which this build does not use", name);
    bool is_else = branch->earlier && strcmp(branch->condition, "1") == 0;
    g_autofree char *text = text_printable(is_else ? branch->earlier->text : branch->text);

    g_strdelimit(text, "\t", ' ');
    return arena_printf(arena, "under %s\"%s\"", is_else ? "the #else of " : "",
                        arena_take(arena, text_shortened(text, LONGEST_CONDITION)));
}

static const char *join_causes(Arena *arena, GPtrArray *causes)
{
    if (causes->len > CAUSES_SHOWN) {
        g_ptr_array_set_size(causes, CAUSES_SHOWN);
        g_ptr_array_add(causes, "elsewhere");
    }
    return arena_printf(arena, "it is %s", arena_take(arena, text_join(causes, ", or ")));
}

Uncompiled patch_code_judge(Arena *arena, const PatchCode *code, const char *macros, const char *objects,
                            bool same_files)
{
    CBuild *build = c_build_made(arena, code->index, macros, objects);
    Suppositions builds = suppose(arena, code->index);
    GPtrArray *lacks = arena_list(arena), *places = arena_list(arena);
    Uncompiled found = {0};
    int asserting = 0;
    bool surely_compiled = false;

    EACH (Passage, passage, code->passages) {
        found.changed_lines += passage->lines;
        surely_compiled |= c_build_compiles(build, passage->file, passage->branch) == TRUTH_YES;
        if (!is_left_out(build, passage))
            continue;
        const Library *library = lacking_library(&builds, build, passage);

        found.lines += passage->lines;
        if (library)
            list_add_once(lacks, need_of(arena, library));
        else if (!is_left_out(builds.any, passage) && is_left_out(builds.without_assertions, passage))
            asserting += passage->lines;
        else
            list_add_once(places, place_of(arena, build, passage));
    }
    bool has_code = found.changed_lines || code->others->len;

    /* Code that compiles to the same bytes is proven to be as fast. Other changes with no effect on them are not. */
    if ((found.lines && !may_change_build(code, build)) || (same_files && has_code && !surely_compiled))
        found.extent = UNCOMPILED_ALL;
    else if (lacks->len)
        found.extent = UNCOMPILED_LIBRARY;
    else if (places->len)
        found.extent = UNCOMPILED_ASIDE;
    if (asserting)
        g_ptr_array_add(places, "for builds with assertions");
    g_ptr_array_extend(lacks, places, NULL, NULL);
    found.cause = lacks->len ? join_causes(arena, lacks) : "its build installs the same bytes as the baseline's";
    return found;
}
