#include "harness/source/uses.h"

#include <string.h>

#include "harness/base/text.h"

#define MOST_NAMES 20
#define MOST_FILES 30
#define MOST_USES_IN_FILE 10

typedef struct {
    Arena *arena;
    GRegex *names;
    GPtrArray *paths; /* of the files that mention one */
} Users;

/* The macro, or the variable with an initialiser, whose definition has this line. NULL if there is none. */
static const char *name_defined_at(Arena *arena, const ChangedFile *file, int line)
{
    g_autoptr(GRegex) head =
        g_regex_new("^#\\s*define\\s+(\\w+)|^\\w[^(=]*?(\\w+)(\\[[^=]*\\])?\\s*=", G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;

    while (line > 1 && (g_str_has_suffix(file->lines[line - 2], "\\") || strchr("\t {}", *file->lines[line - 1])))
        line--;
    if (!g_regex_match(head, file->lines[line - 1], 0, &match))
        return NULL;
    return arena_take(arena, g_match_info_fetch(match, *file->lines[line - 1] == '#' ? 1 : 2));
}

static GPtrArray *names_changed_in(Arena *arena, const ChangedFile *file)
{
    GPtrArray *names = arena_list(arena);

    for (guint i = 0; i < file->spans->len; i++) {
        LineSpan span = g_array_index(file->spans, LineSpan, i);

        for (int line = span.first; line < span.first + span.count && line <= file->n_lines && names->len < MOST_NAMES;
             line++) {
            const char *text = file->lines[line - 1];
            const char *name = text[strspn(text, " \t")] && !changed_function_at(file, line)
                                   ? name_defined_at(arena, file, line)
                                   : NULL;

            if (name)
                list_add_once(names, name);
        }
    }
    return names;
}

static GRegex *regex_for(const GPtrArray *names)
{
    g_autofree char *any = text_join(names, "|"), *pattern = g_strdup_printf("\\b(%s)\\b", any);

    return g_regex_new(pattern, G_REGEX_RAW | G_REGEX_OPTIMIZE, 0, NULL);
}

static bool is_server_code(const char *path)
{
    return g_str_has_suffix(path, ".c") && !source_is_document_or_test(path);
}

static void note_user(const char *path, const GString *content, void *context)
{
    Users *users = context;

    if (users->paths->len < MOST_FILES && g_regex_match(users->names, content->str, 0, NULL))
        list_add_once(users->paths, arena_copy(users->arena, path));
}

static ChangedFile *find_or_add(Arena *arena, Source *source, const char *tree, ChangedCode *code, const char *path)
{
    EACH (ChangedFile, file, code->files) {
        if (strcmp(file->path, path) == 0)
            return file;
    }
    ChangedFile *file = changed_file_read(arena, source, tree, path);

    file->functions = arena_list(arena);
    g_ptr_array_add(code->files, file);
    return file;
}

static void add_uses(Arena *arena, ChangedFile *file, const GRegex *names)
{
    int uses = 0;

    EACH (CFunction, function, c_text_functions(arena, file->lines)) {
        for (int line = function->first; line <= function->last && uses < MOST_USES_IN_FILE; line++) {
            if (!g_regex_match(names, file->lines[line - 1], 0, NULL))
                continue;
            uses++;
            g_array_append_vals(file->spans, &(LineSpan){.first = line, .count = 1}, 1);
            if (!changed_function_at(file, line))
                g_ptr_array_add(file->functions, function);
        }
    }
}

/* What a C file defines is looked for in that file alone, and what a header defines everywhere. */
bool uses_add(Arena *arena, Source *source, const char *tree, ChangedCode *code, GError **error)
{
    GPtrArray *shared = arena_list(arena);

    EACH (ChangedFile, file, code->files) {
        GPtrArray *names = names_changed_in(arena, file);
        g_autoptr(GRegex) own = names->len ? regex_for(names) : NULL;

        if (own)
            add_uses(arena, file, own);
        EACH (char, name, g_str_has_suffix(file->path, ".h") ? names : NULL)
            list_add_once(shared, name);
    }
    if (!shared->len)
        return true;
    g_autoptr(GRegex) names = regex_for(shared);
    Users users = {.arena = arena, .names = names, .paths = arena_list(arena)};

    if (!source_each_file(source, tree, is_server_code, note_user, &users, error))
        return false;
    EACH (char, path, users.paths)
        add_uses(arena, find_or_add(arena, source, tree, code, path), names);
    return true;
}
