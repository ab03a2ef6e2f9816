#include "harness/plan/functions.h"

#include <string.h>

#include "harness/source/changed.h"

/* From each name that is followed by a parenthesis to the list of the functions that have it so. */
static GHashTable *find_callers(Arena *arena, const ChangedFile *file)
{
    GHashTable *callers = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GRegex) call = g_regex_new("\\b(\\w+) ?\\(", G_REGEX_RAW, 0, NULL);

    EACH (CFunction, function, c_text_functions(arena, file->lines)) {
        for (int line = function->first + 1; line <= function->last; line++) {
            g_autoptr(GMatchInfo) match = NULL;

            for (g_regex_match(call, file->lines[line - 1], 0, &match); g_match_info_matches(match);
                 g_match_info_next(match, NULL)) {
                char *name = g_match_info_fetch(match, 1);
                GPtrArray *list = g_hash_table_lookup(callers, name);

                list = list ? list : arena_list(arena);
                list_add_once(list, function->name);
                g_hash_table_insert(callers, name, list);
            }
        }
    }
    return callers;
}

/* The list grows while it is walked, until it has all that lead to a changed function within the file. */
static void add_file(Arena *arena, GPtrArray *all, const ChangedFile *file)
{
    g_autoptr(GHashTable) callers = find_callers(arena, file);
    GPtrArray *names = arena_list(arena);

    EACH (CFunction, function, file->functions)
        list_add_once(names, function->name);
    int changed = list_length(names);

    for (int i = 0; i < list_length(names); i++) {
        PatchedFunction *function = ARENA_NEW(arena, PatchedFunction, 1);

        *function = (PatchedFunction){.path = file->path,
                                      .name = list_at(names, i),
                                      .changed = i < changed,
                                      .callers = g_hash_table_lookup(callers, list_at(names, i))};
        g_ptr_array_add(all, function);
        EACH (char, caller, function->callers)
            list_add_once(names, caller);
    }
}

GPtrArray *functions_changed(Arena *arena, Source *source, const char *from, const char *to, GError **error)
{
    const ChangedCode *code = changed_code(arena, source, from, to, false, error);
    GPtrArray *all = arena_list(arena);

    if (!code)
        return NULL;
    EACH (ChangedFile, file, code->files)
        add_file(arena, all, file);
    return all;
}
